#include "backends/server/claims.h"

#include <math.h>
#include <poll.h>
#include <sys/random.h>
#include <unistd.h>

enum { MOST_TRIES = 100, RETRY_MILLISECONDS = 50 };

/* The claims on one subset. */
struct stake {
    bool is_open; /* the server has had a claim since the last confirmation */
    struct buffer keys, digests;
};

struct claims {
    char run[24], patience[24]; /* as they are sent */
    struct stake *stakes;
    struct thread *keeper;
    struct stop stop; /* for that thread */
};

/* Several heartbeats must fit. */
double remote_patience(const struct remote *remote) {
    return fmax(fmin(timeout_of(remote->cluster), 10), SETTLING_MILLISECONDS / 1000.0);
}

static void add_word(struct request *request, const char *word) {
    add_argument(request, word, strlen(word));
}

static void begin_turn(struct remote *remote, struct request *request, size_t subset,
                       const char *turn) {
    begin_request(request, "BITSIFT.CLAIM", &remote->subsets[subset], 5);
    add_word(request, remote->claims->run);
    add_word(request, turn);
    add_word(request, remote->claims->patience);
}

static void add_items(struct request *request, const char *form, const struct buffer *items) {
    add_word(request, form);
    add_argument(request, items->size ? items->bytes : "", items->size);
}

/* The answers do not matter, as the lines are printed. A failure shows in the next command. */
static void claim_again(struct remote *remote, const struct placed_key *key) {
    size_t subset = (size_t)(key - remote->subsets);
    const struct stake *stake = &remote->claims->stakes[subset];
    struct request requests[2] = {0};
    begin_turn(remote, &requests[0], subset, "AGAIN");
    add_items(&requests[0], FORM_OF_KEYS, &stake->keys);
    begin_turn(remote, &requests[1], subset, "AGAIN");
    add_items(&requests[1], form_of_digests(&remote->target.info).text, &stake->digests);
    exchange(remote->cluster, requests, stake->digests.size ? 2 : 1);
    free_request(&requests[0]);
    free_request(&requests[1]);
}

typedef void request_writer(struct remote *remote, struct request *request, size_t subset);

/* One for each open stake. The caller frees them. */
static struct request *write_for_stakes(struct remote *remote, request_writer *write,
                                        size_t *count) {
    struct request *requests = allocate_zeroed(remote->subset_count * sizeof *requests);
    *count = 0;
    for (size_t subset = 0; subset < remote->subset_count; subset++)
        if (remote->claims->stakes[subset].is_open)
            write(remote, &requests[(*count)++], subset);
    return requests;
}

static void write_heartbeat(struct remote *remote, struct request *request, size_t subset) {
    begin_turn(remote, request, subset, "MORE");
    add_items(request, FORM_OF_KEYS, &(struct buffer){0});
}

static void send_heartbeats(struct remote *remote) {
    size_t count;
    struct request *requests = write_for_stakes(remote, write_heartbeat, &count);
    exchange(remote->cluster, requests, count);
    for (size_t i = 0; i < count; i++) {
        if (is_error(requests[i].reply, REPLY_LAPSED))
            claim_again(remote, requests[i].key);
        free_request(&requests[i]);
    }
    release(requests);
}

/* A server that is away just now may be back before the run needs it. */
static void keep_claims(void *context) {
    struct remote *remote = context;
    while (!await_stop(&remote->claims->stop, HEARTBEAT_MILLISECONDS / 1000.0)) {
        lock_cluster(remote->cluster);
        if (!has_broken_node(remote->cluster)) {
            send_heartbeats(remote);
            forget_broken_nodes(remote->cluster);
        }
        give_up_lock();
    }
}

static void open_claims(struct remote *remote) {
    struct claims *claims = remote->claims = allocate_zeroed(sizeof *claims);
    claims->stakes = allocate_zeroed(remote->subset_count * sizeof *claims->stakes);
    uint64_t run;
    open_stop(&claims->stop);
    require(getentropy(&run, sizeof run) == 0 &&
                (claims->keeper = start_thread(keep_claims, remote)),
            "cannot start");
    snprintf(claims->run, sizeof claims->run, "%" PRIu64, run);
    snprintf(claims->patience, sizeof claims->patience, "%.0f", remote_patience(remote) * 1000);
}

void begin_claim(struct remote *remote, struct request *request, size_t subset) {
    if (!remote->claims)
        open_claims(remote);
    struct stake *stake = &remote->claims->stakes[subset];
    begin_turn(remote, request, subset, stake->is_open ? "MORE" : "FIRST");
    stake->is_open = true;
}

const char *exchange_claims(struct remote *remote, struct request *requests, size_t count) {
    const char *error = exchange(remote->cluster, requests, count);
    for (struct request *request = requests; request < requests + count; request++) {
        for (int tries = 0; remote->claims && tries < MOST_TRIES; tries++) {
            if (is_error(request->reply, REPLY_LAPSED)) {
                claim_again(remote, request->key);
            } else if (is_error(request->reply, REPLY_SETTLING)) {
                poll(NULL, 0, RETRY_MILLISECONDS);
                send_heartbeats(remote);
            } else {
                break;
            }
            error = exchange(remote->cluster, request, 1);
        }
    }
    return error;
}

struct buffer *kept_claims(struct remote *remote, size_t subset, bool are_digests) {
    struct stake *stake = &remote->claims->stakes[subset];
    return are_digests ? &stake->digests : &stake->keys;
}

static void write_confirmation(struct remote *remote, struct request *request, size_t subset) {
    begin_request(request, "BITSIFT.CONFIRM", &remote->subsets[subset], 1);
    add_word(request, remote->claims->run);
}

static void require_confirmation(struct remote *remote, const struct request *request,
                                 const char *error) {
    if (request->reply && request->reply->type != REDIS_REPLY_ERROR)
        return;
    const char *cause = request->reply ? explain_reply(remote, request) : error;
    say("%s: %s; a later run may print the last lines again", remote->name, cause);
    die_with(strstr(cause, bitsift_status_text(BITSIFT_ERROR_FULL)) ? JOB_MET_FULL_SET
                                                                    : JOB_FAILED);
}

void remote_confirm(struct target *target) {
    struct remote *remote = remote_of(target);
    if (!remote->claims)
        return;
    lock_cluster(remote->cluster);
    size_t count;
    struct request *requests = write_for_stakes(remote, write_confirmation, &count);
    const char *error = exchange_claims(remote, requests, count);
    for (size_t i = 0; i < count; i++) {
        require_confirmation(remote, &requests[i], error);
        struct stake *stake = &remote->claims->stakes[requests[i].key - remote->subsets];
        stake->is_open = false;
        stake->keys.size = stake->digests.size = 0;
        free_request(&requests[i]);
    }
    release(requests);
    give_up_lock();
}

void close_claims(struct remote *remote) {
    struct claims *claims = remote->claims;
    if (!claims)
        return;
    request_stop(&claims->stop);
    join_thread(claims->keeper);
}
