/* Sends a batch of keys to a set in a server. Each key goes to the shard that the CRC-32 of its
 * normal form picks. The keys are sorted by shard and packed into commands, all of which are sent
 * before any reply is read. The answers are then put back in input order. */
#include "backends/server/session.h"

#include "common/names.h"
#include "records/comments.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* The server starts on one command while the next arrives, and serves others between them. */
enum { KEYS_PER_COMMAND = 1000 };

struct routed_key {
    size_t index; /* in the batch */
    size_t subset;
    size_t offset, size; /* of the form that is sent, in the routing's `forms` */
};

struct routing {
    struct buffer forms;
    struct routed_key *keys; /* by subset, and in input order within each */
    size_t key_count;
    struct request *requests;
    size_t *first_keys; /* of each request, and the end of the last */
    size_t request_count;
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
    free(routing->keys);
    free(starts);
    routing->keys = grouped;
}

/* A key's normal form picks its shard, and is what is sent. But a blocklist's key goes as it is, as
 * its form may say less: ".com" loses its dot, and an odd mail address has several names to try. */
static bitsift_status write_form(const struct remote *remote, bitsift_key_use use, bitsift_key key,
                                 Bytef *form, struct routed_key *routed) {
    bool goes_as_it_is = is_blocklist_kind(remote->kind);
    if (use != BITSIFT_TO_LOOK_UP || !goes_as_it_is || remote->is_sharded) {
        bitsift_status status = bitsift_normalise_for(use, remote->kind, remote->flags, key.data,
                                                      key.size, form, &routed->size);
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

static void write_requests(struct remote *remote, const char *command, struct routing *routing) {
    size_t most = routing->key_count / KEYS_PER_COMMAND + remote->subset_count + 1, end = 0;
    routing->requests = resize(NULL, most * sizeof *routing->requests);
    routing->first_keys = resize(NULL, most * sizeof *routing->first_keys);
    for (size_t first = 0; first < routing->key_count; first = end) {
        size_t subset = routing->keys[first].subset;
        while (end < routing->key_count && end - first < KEYS_PER_COMMAND &&
               routing->keys[end].subset == subset)
            end++;
        struct request *request = &routing->requests[routing->request_count];
        routing->first_keys[routing->request_count++] = first;
        *request = (struct request){0};
        begin_request(request, command, &remote->subsets[subset], end - first);
        for (size_t i = first; i < end; i++)
            add_argument(request, routing->forms.bytes + routing->keys[i].offset,
                         routing->keys[i].size);
    }
    routing->first_keys[routing->request_count] = end;
}

/* Takes the answers in one reply. The outcome counts keys from the request's first. */
static struct remote_outcome read_reply(const struct remote *remote, const struct request *request,
                                        const struct routed_key *keys, size_t count,
                                        uint8_t *answers) {
    const redisReply *reply = request->reply;
    if (reply->type == REDIS_REPLY_ERROR)
        return failure_after(0, explain_reply(remote, request));
    const redisReply *digits =
        reply->type == REDIS_REPLY_ARRAY && reply->elements ? reply->element[0] : NULL;
    if (!digits || !digits->str || digits->len > count || strspn(digits->str, "01") != digits->len)
        return failure_after(0, malformed_reply);
    for (size_t i = 0; i < digits->len; i++)
        answers[keys[i].index] = (uint8_t)(digits->str[i] - '0');
    if (digits->len == count)
        return success(count);
    if (reply->elements < 3 || reply->element[1]->integer >= 0 || !reply->element[2]->str)
        return failure_after(digits->len, malformed_reply);
    bitsift_status status = (bitsift_status)reply->element[1]->integer;
    struct remote_outcome outcome = failure_after(digits->len, reply->element[2]->str);
    /* When memory runs out, only the server's own message says which of its limits was met. */
    if (status != BITSIFT_ERROR_MEMORY)
        outcome.status = status;
    return outcome;
}

struct remote_outcome remote_send_keys(struct remote *remote, enum remote_verb verb,
                                       const bitsift_key *keys, size_t count, uint8_t *answers) {
    static const struct {
        const char *command;
        bitsift_key_use use;
    } verbs[] = {
        [REMOTE_ADD] = {"BITSIFT.ADD", BITSIFT_TO_ADD},
        [REMOTE_ADD_IF_NEW] = {"BITSIFT.ADDIFNEW", BITSIFT_TO_ADD},
        [REMOTE_REMOVE] = {"BITSIFT.REMOVE", BITSIFT_TO_REMOVE},
        [REMOTE_CHECK] = {"BITSIFT.CHECK", BITSIFT_TO_LOOK_UP},
        [REMOTE_ALLOW] = {"BITSIFT.ALLOW", BITSIFT_TO_ALLOW},
        [REMOTE_UNALLOW] = {"BITSIFT.UNALLOW", BITSIFT_TO_UNALLOW},
        [REMOTE_ALLOW_EXCEPTION] = {"BITSIFT.EXCEPT", BITSIFT_TO_ALLOW},
    };
    static char message[1024]; /* outlasts the reply that it came in */
    struct routing routing = {0};
    memset(answers, NO_ANSWER, count);
    struct remote_outcome earliest = route(remote, verbs[verb].use, keys, count, answers, &routing);
    if (remote->is_sharded)
        group_by_subset(&routing, remote->subset_count);
    write_requests(remote, verbs[verb].command, &routing);
    const char *error = exchange(remote->cluster, routing.requests, routing.request_count);
    for (size_t i = 0; i < routing.request_count; i++) {
        const struct routed_key *sent = routing.keys + routing.first_keys[i];
        size_t sent_count = routing.first_keys[i + 1] - routing.first_keys[i];
        struct remote_outcome outcome = failure_after(0, error);
        if (routing.requests[i].reply)
            outcome = read_reply(remote, &routing.requests[i], sent, sent_count, answers);
        if (outcome.status < 0 && sent[outcome.answered].index < earliest.answered) {
            snprintf(message, sizeof message, "%s", outcome.message);
            earliest.status = outcome.status;
            earliest.answered = sent[outcome.answered].index;
            earliest.message = message;
        }
        free_request(&routing.requests[i]);
    }
    free(routing.forms.bytes);
    free(routing.keys);
    free(routing.requests);
    free(routing.first_keys);
    return earliest;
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
    append(&explanation->entry, entry->str, entry->len);
}

void remote_explain(struct remote *remote, bitsift_key key, struct explanation *explanation) {
    struct routing routing = {0};
    uint8_t unwanted;
    explanation->is_found = false;
    explanation->cause = BITSIFT_BY_NOTHING;
    explanation->entry.size = 0;
    die_if_out_of_memory(route(remote, BITSIFT_TO_LOOK_UP, &key, 1, &unwanted, &routing).status <
                         0);
    if (routing.key_count) {
        begin_request(&remote->request, "BITSIFT.EXPLAIN", &remote->subsets[routing.keys[0].subset],
                      1);
        add_argument(&remote->request, routing.forms.bytes, routing.keys[0].size);
        read_explanation(remote, await_reply(remote, NULL), explanation);
    }
    free(routing.forms.bytes);
    free(routing.keys);
}
