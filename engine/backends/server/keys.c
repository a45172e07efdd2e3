/* Sends a batch of keys to a set in a server. Each key goes to the shard that the CRC-32 of its
 * normal form picks. The keys are sorted by shard and put into commands, all of which are sent
 * before any reply is read. The answers are then put back in input order.
 *
 * A command has digests in place of its keys if that makes it shorter. */
#include "backends/server/claims.h"

#include "backends/server/keys.h"
#include "backends/status.h"
#include "common/names.h"
#include "records/comments.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <zlib.h>

/* The server starts on one command while the next arrives, and serves others between them. */
enum { KEYS_PER_COMMAND = 1000 };

static const struct {
    const char *command;
    const char *packed_command; /* NULL if it cannot take digests; claims.c writes a claim */
    bitsift_key_use use;
} verbs[] = {
    [VERB_ADD] = {"BITSIFT.ADD", "BITSIFT.ADDPACKED", BITSIFT_TO_ADD},
    [VERB_ADD_IF_NEW] = {NULL, NULL, BITSIFT_TO_ADD},
    [VERB_REMOVE] = {"BITSIFT.REMOVE", NULL, BITSIFT_TO_REMOVE},
    [VERB_LOOK_UP] = {"BITSIFT.CHECK", "BITSIFT.CHECKPACKED", BITSIFT_TO_LOOK_UP},
    [VERB_ALLOW] = {"BITSIFT.ALLOW", NULL, BITSIFT_TO_ALLOW},
    [VERB_UNALLOW] = {"BITSIFT.UNALLOW", NULL, BITSIFT_TO_UNALLOW},
    [VERB_ALLOW_EXCEPTION] = {"BITSIFT.EXCEPT", NULL, BITSIFT_TO_ALLOW},
};

struct routed_key {
    size_t index; /* in the batch */
    size_t subset;
    size_t offset, size; /* of the form that is sent, in the routing's `forms` */
};

/* The keys of one command. */
struct load {
    struct routed_key *keys;
    size_t count;
    bool has_digests;
    size_t start; /* of its items in the routing's `packed` */
};

struct routing {
    struct buffer forms;
    struct routed_key *keys; /* by subset, and in input order within each */
    size_t key_count;
    struct request *requests;
    struct load *loads; /* one for each request */
    size_t request_count;
    struct buffer packed; /* the items of all that are packed */
};

static struct remote_outcome success(size_t count) {
    return (struct remote_outcome){.status = BITSIFT_OK, .answered = count};
}

static struct remote_outcome failure_after(size_t answered, const char *message) {
    return (struct remote_outcome){
        .status = BITSIFT_ERROR_IO, .answered = answered, .message = message};
}

/* A counting sort, which keeps the order within each subset. */
static void group_by_subset(struct routing *routing, size_t subsets) {
    size_t *starts = allocate_zeroed((subsets + 1) * sizeof *starts);
    struct routed_key *grouped = resize(NULL, routing->key_count * sizeof *grouped);
    for (size_t i = 0; i < routing->key_count; i++)
        starts[routing->keys[i].subset + 1]++;
    for (size_t subset = 1; subset < subsets; subset++)
        starts[subset] += starts[subset - 1];
    for (size_t i = 0; i < routing->key_count; i++)
        grouped[starts[routing->keys[i].subset]++] = routing->keys[i];
    release(routing->keys);
    release(starts);
    routing->keys = grouped;
}

/* A key's normal form picks its shard, and is what is sent. But a blocklist's key goes as it is, as
 * its form may say less: ".com" loses its dot, and an odd mail address has several names to try. */
static bitsift_status write_form(const struct remote *remote, bitsift_key_use use, bitsift_key key,
                                 Bytef *form, struct routed_key *routed) {
    bool goes_as_it_is = is_blocklist_kind(remote->target.info.keys);
    if (use != BITSIFT_TO_LOOK_UP || !goes_as_it_is || remote->is_sharded) {
        bitsift_status status =
            bitsift_normalise_for(use, remote->target.info.keys, remote->target.info.flags,
                                  key.data, key.size, form, &routed->size);
        if (status < 0)
            return status;
    }
    routed->subset = remote->is_sharded ? crc32_z(0, form, routed->size) % remote->subset_count : 0;
    if (goes_as_it_is) {
        memcpy(form, key.data, key.size);
        routed->size = key.size;
    }
    return BITSIFT_OK;
}

/* A key that is not of the kind is absent for a lookup, and ends any other batch. */
static struct remote_outcome route(const struct remote *remote, bitsift_key_use use,
                                   const bitsift_key *keys, size_t count, uint8_t *answers,
                                   struct routing *routing) {
    struct buffer *forms = &routing->forms;
    routing->keys = resize(NULL, count * sizeof *routing->keys);
    for (size_t i = 0; i < count; i++) {
        struct routed_key routed = {.index = i, .offset = forms->size};
        reserve(forms, forms->size + BITSIFT_NORMAL_FORM_ROOM(keys[i].size));
        Bytef *form = (Bytef *)forms->bytes + forms->size;
        bitsift_status status = write_form(remote, use, keys[i], form, &routed);
        if (status == BITSIFT_OK) {
            routing->keys[routing->key_count++] = routed;
            forms->size += routed.size;
        } else if (use == BITSIFT_TO_LOOK_UP && status != BITSIFT_ERROR_MEMORY) {
            answers[i] = 0;
        } else {
            return (struct remote_outcome){.status = status, .answered = i};
        }
    }
    return success(count);
}

static bitsift_key form_of(const struct routing *routing, const struct routed_key *key) {
    return (bitsift_key){routing->forms.bytes + key->offset, key->size};
}

/* An allowlist knows its keys by their bytes, which a lookup by digest could not compare. */
static bool wants_digests(const struct remote *remote, enum verb verb, struct load load) {
    if (bitsift_compares_texts(&remote->target.info))
        return verb == VERB_ADD_IF_NEW;
    if (!remote->takes_digests || (verb != VERB_ADD_IF_NEW && !verbs[verb].packed_command) ||
        (verb == VERB_LOOK_UP && remote->target.info.allowed))
        return false;
    size_t bytes = 0;
    for (size_t i = 0; i < load.count; i++)
        bytes += load.keys[i].size;
    return bytes > load.count * sizeof(bitsift_digest);
}

static void pack_bands(struct routing *routing, struct load load) {
    for (size_t i = 0; i < 2 * load.count; i++)
        append(&routing->packed, form_of(routing, &load.keys[i / 2]).data, sizeof(bitsift_hash));
}

/* False if a key has none. Then the keys go whole, and the server says what is wrong. */
static bool pack_digests(const struct remote *remote, struct routing *routing, struct load load) {
    enum { AT_ONCE = 128 };
    if (remote->target.info.bands) {
        pack_bands(routing, load);
        return true;
    }
    for (size_t at = 0; at < load.count; at += AT_ONCE) {
        bitsift_key forms[AT_ONCE];
        bitsift_digest digests[AT_ONCE];
        size_t count = smaller(load.count - at, AT_ONCE);
        for (size_t i = 0; i < count; i++)
            forms[i] = form_of(routing, &load.keys[at + i]);
        if (bitsift_digest_batch(&remote->target.info, forms, count, digests) < 0) {
            routing->packed.size = load.start;
            return false;
        }
        append(&routing->packed, digests, count * sizeof *digests);
    }
    return true;
}

static void append_packed(struct buffer *packed, bitsift_key key) {
    reserve(packed, packed->size + MOST_SIZE_BYTES + key.size);
    packed->size = (size_t)(pack_key(packed->bytes + packed->size, key) - packed->bytes);
}

static void write_request(struct remote *remote, enum verb verb, struct routing *routing,
                          struct load *load, struct request *request) {
    size_t subset = load->keys->subset;
    load->start = routing->packed.size;
    load->has_digests = wants_digests(remote, verb, *load) && pack_digests(remote, routing, *load);
    if (verb == VERB_ADD_IF_NEW) {
        for (size_t i = 0; i < load->count && !load->has_digests; i++)
            append_packed(&routing->packed, form_of(routing, &load->keys[i]));
        begin_claim(remote, request, subset);
    } else if (load->has_digests) {
        begin_request(request, verbs[verb].packed_command, &remote->subsets[subset], 2);
    } else {
        begin_request(request, verbs[verb].command, &remote->subsets[subset], load->count);
        for (size_t i = 0; i < load->count; i++)
            add_argument(request, form_of(routing, &load->keys[i]).data, load->keys[i].size);
        return;
    }
    struct form form =
        load->has_digests ? form_of_digests(&remote->target.info) : (struct form){FORM_OF_KEYS};
    add_argument(request, form.text, strlen(form.text));
    add_argument(request, routing->packed.bytes + load->start, routing->packed.size - load->start);
}

/* A shard's claims go in one command, as one that is sent again must not be overtaken. */
static void write_requests(struct remote *remote, enum verb verb, struct routing *routing) {
    size_t most_keys = verb == VERB_ADD_IF_NEW ? MOST_PACKED_ITEMS : KEYS_PER_COMMAND;
    size_t most = routing->key_count / most_keys + remote->subset_count, end = 0;
    routing->requests = allocate_zeroed(most * sizeof *routing->requests);
    routing->loads = resize(NULL, most * sizeof *routing->loads);
    for (size_t first = 0; first < routing->key_count; first = end) {
        while (end < routing->key_count && end - first < most_keys &&
               routing->keys[end].subset == routing->keys[first].subset)
            end++;
        size_t number = routing->request_count++;
        routing->loads[number] = (struct load){.keys = routing->keys + first, .count = end - first};
        write_request(remote, verb, routing, &routing->loads[number], &routing->requests[number]);
    }
}

static const char *send_requests(struct remote *remote, enum verb verb, struct routing *routing) {
    struct request *requests = routing->requests;
    const char *error = exchange_claims(remote, requests, routing->request_count);
    for (size_t i = 0; i < routing->request_count; i++) {
        /* The set was replaced by one that hashes in another way. */
        if (is_error(requests[i].reply, REPLY_OTHER_DIGESTS) && !remote->target.info.bands) {
            remote->takes_digests = false;
            write_request(remote, verb, routing, &routing->loads[i], &requests[i]);
            error = exchange_claims(remote, &requests[i], 1);
        }
    }
    return error;
}

/* Takes the answers in one reply. The outcome counts keys from the request's first. */
static struct remote_outcome read_reply(struct remote *remote, enum verb verb,
                                        const struct request *request, struct load load,
                                        uint8_t *answers) {
    static const uint8_t meanings[] = {
        [CLAIM_IS_SEEN] = 0, [CLAIM_IS_NEW] = 1, [CLAIM_IS_HELD] = CONTESTED};
    const redisReply *reply = request->reply;
    if (reply->type == REDIS_REPLY_ERROR)
        return failure_after(0, explain_reply(remote, request));
    const redisReply *digits =
        reply->type == REDIS_REPLY_ARRAY && reply->elements ? reply->element[0] : NULL;
    if (!digits || !digits->str || digits->len > load.count ||
        strspn(digits->str, verb == VERB_ADD_IF_NEW ? "012" : "01") != digits->len)
        return failure_after(0, malformed_reply);
    for (size_t i = 0; i < digits->len; i++)
        answers[load.keys[i].index] = meanings[digits->str[i] - '0'];
    if (digits->len == load.count)
        return success(load.count);
    if (reply->elements < 3 || reply->element[1]->integer >= 0 || !reply->element[2]->str)
        return failure_after(digits->len, malformed_reply);
    bitsift_status status = (bitsift_status)reply->element[1]->integer;
    struct remote_outcome outcome = failure_after(digits->len, reply->element[2]->str);
    /* When memory runs out, only the server's own message says which of its limits was met. */
    if (status != BITSIFT_ERROR_MEMORY)
        outcome.status = status;
    return outcome;
}

static void keep_new_claims(struct remote *remote, const struct routing *routing, struct load load,
                            const uint8_t *answers) {
    struct buffer *kept = kept_claims(remote, load.keys->subset, load.has_digests);
    for (size_t i = 0; i < load.count; i++) {
        if (answers[load.keys[i].index] != 1)
            continue;
        if (load.has_digests)
            append(kept, routing->packed.bytes + load.start + i * sizeof(bitsift_digest),
                   sizeof(bitsift_digest));
        else
            append_packed(kept, form_of(routing, &load.keys[i]));
    }
}

struct remote_outcome send_keys(struct remote *remote, enum verb verb, const bitsift_key *keys,
                                size_t count, uint8_t *answers) {
    remote->forms.size = remote->packed.size = 0;
    struct routing routing = {.forms = remote->forms, .packed = remote->packed};
    memset(answers, NO_ANSWER, count);
    struct remote_outcome earliest = route(remote, verbs[verb].use, keys, count, answers, &routing);
    if (remote->is_sharded)
        group_by_subset(&routing, remote->subset_count);
    lock_cluster(remote->cluster);
    write_requests(remote, verb, &routing);
    const char *error = send_requests(remote, verb, &routing);
    for (size_t i = 0; i < routing.request_count; i++) {
        struct load load = routing.loads[i];
        struct remote_outcome outcome = failure_after(0, error);
        if (routing.requests[i].reply)
            outcome = read_reply(remote, verb, &routing.requests[i], load, answers);
        if (verb == VERB_ADD_IF_NEW)
            keep_new_claims(remote, &routing, load, answers);
        if (outcome.status < 0 && load.keys[outcome.answered].index < earliest.answered) {
            snprintf(remote->message, sizeof remote->message, "%s", outcome.message);
            earliest.status = outcome.status;
            earliest.answered = load.keys[outcome.answered].index;
            earliest.message = remote->message;
        }
        free_request(&routing.requests[i]);
    }
    give_up_lock();
    remote->forms = routing.forms;
    remote->packed = routing.packed;
    release(routing.keys);
    release(routing.requests);
    release(routing.loads);
    return earliest;
}

void remote_answer(struct target *target, enum verb verb, const struct question *question,
                   struct answers *answers) {
    const struct records *records = question->records;
    size_t first = answers->count;
    const bitsift_key *keys = records->keys + first;
    size_t count = question->count - first;
    struct remote_outcome outcome =
        verb == VERB_ADD_IF_NEW && target->info.bands
            ? claim_bands(remote_of(target), keys, count, answers->values + first)
            : send_keys(remote_of(target), verb, keys, count, answers->values + first);
    answers->count += outcome.answered;
    if (outcome.status == BITSIFT_ERROR_IO) {
        fail_at(&answers->failure, place_of_key(records, answers->count), "%s: %s", target->name,
                outcome.message);
        answers->failure.system_error = ECONNABORTED;
    } else if (outcome.status != BITSIFT_OK) {
        fail_at_key(&answers->failure, records, answers->count, outcome.status, &target->info,
                    target->name);
    }
    /* After a failure, other shards may have taken later keys. Those must be printed now, as a
     * commit would confirm them. */
    if (verb == VERB_ADD || verb == VERB_ADD_IF_NEW)
        answers->count = question->count;
}

static void read_explanation(const struct remote *remote, const redisReply *reply,
                             struct explanation *explanation) {
    unsigned cause;
    if (expect(remote, reply, REDIS_REPLY_ARRAY)->elements != 3 ||
        !find_name(bitsift_cause_name, expect(remote, reply->element[1], REDIS_REPLY_STATUS)->str,
                   &cause))
        die("%s: %s", remote->name, malformed_reply);
    const redisReply *entry = expect(remote, reply->element[2], REDIS_REPLY_STRING);
    explanation->is_found = reply->element[0]->integer;
    explanation->cause = cause;
    append(explanation->entry, entry->str, entry->len);
}

void remote_explain(struct target *target, bitsift_key key, struct explanation *explanation) {
    struct remote *remote = remote_of(target);
    struct routing routing = {0};
    uint8_t unwanted;
    explanation->is_found = false;
    explanation->cause = BITSIFT_BY_NOTHING;
    explanation->entry->size = 0;
    die_if_out_of_memory(route(remote, BITSIFT_TO_LOOK_UP, &key, 1, &unwanted, &routing).status <
                         0);
    if (routing.key_count) {
        begin_request(&remote->request, "BITSIFT.EXPLAIN", &remote->subsets[routing.keys[0].subset],
                      1);
        add_argument(&remote->request, routing.forms.bytes, routing.keys[0].size);
        read_explanation(remote, await_reply(remote, NULL), explanation);
    }
    release(routing.forms.bytes);
    release(routing.keys);
}
