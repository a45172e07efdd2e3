/* A session with the server that holds one set: single commands, and what their errors mean.
 *
 * A new set is built under a temporary name, the draft, and renamed into place when it is whole. So
 * other clients never see half a set, and a failure leaves the old one as it was. */
#ifndef BACKENDS_SERVER_SESSION_H
#define BACKENDS_SERVER_SESSION_H

#include "backends/server/cluster.h"
#include "backends/server/remote.h"
#include "bitsift_protocol.h"
#include "common/memory.h"
#include "common/messages.h"

struct remote {
    struct target target; /* its info is as it was when it was opened */
    const char *name;     /* the address, for messages */
    struct address address;
    struct cluster *cluster;
    struct placed_key key;
    struct placed_key draft; /* in the same slot; its name is NULL unless a set is being made */
    bool may_replace, is_sharded;
    bool replaces_redisbloom;   /* a filter of RedisBloom's at the key counts as a set */
    struct placed_key *subsets; /* the shards, or the one key that holds the set */
    size_t subset_count;
    bool takes_digests;    /* as far as is known */
    struct claims *claims; /* NULL until the first claim */
    struct request request;
    /* For a batch of keys. Fresh memory for each would cost a sixth of the time. */
    struct buffer forms, packed;
    char explanation[512], message[1024]; /* of the last reply, and of the last batch */
};

static inline struct remote *remote_of(struct target *target) {
    return (struct remote *)target;
}

struct remote *begin_session(const char *address);
/* Fills in the subsets and the key kind of the address's set. Dies if there is no such set. */
void learn_set(struct remote *remote);
void name_draft(struct remote *remote);
/* Makes a set at the key. A server that may evict it refuses, unless the user accepts that. */
void reserve_key(struct remote *remote, struct placed_key *key, const bitsift_options *options,
                 const char *tolerated);
/* The same refusal, for a draft that another command is about to make. */
void check_draft_would_stay(struct remote *remote);
/* Has the server delete the key in a day, in case this process dies before it is published. */
void expire_later(struct remote *remote, struct placed_key *key);
/* Undoes that. Gives up if the key has gone meanwhile. */
void keep_for_good(struct remote *remote, struct placed_key *key);

/* These two only tidy up, so they ignore failures. */
void delete_key(struct remote *remote, struct placed_key *key);
void discard_draft(struct remote *remote);

#define ANY_ERROR ""
#define MODULE_IS_OLDER "the server's module is older than this tool; upgrade it"

/* Sends remote->request. The reply lasts until the next one. An error reply is fatal unless it
 * starts with `tolerated`, which may be NULL or ANY_ERROR. */
const redisReply *await_reply(struct remote *remote, const char *tolerated);
/* The same for COMMAND KEY and the arguments that follow, up to a NULL. */
__attribute__((sentinel)) const redisReply *ask(struct remote *remote, const char *tolerated,
                                                const char *command, struct placed_key *key, ...);
/* What await_reply does after it has sent. `error` is the result of that. */
const redisReply *accept_reply(struct remote *remote, const char *error, const char *tolerated);

/* Sends remote->request, which replaces or deletes the key, as `exchange` does. The heir visits the
 * keys that the user had allowed there at that moment, and `*is_listed` says whether it could. */
const char *send_with_last_list(struct remote *remote, struct placed_key *key,
                                const struct heir *heir, bool *is_listed);

extern const char malformed_reply[];
/* Dies unless the reply is of that type. */
const redisReply *expect(const struct remote *remote, const redisReply *reply, int type);

enum holding {
    HOLDS_NOTHING,
    HOLDS_SET,
    HOLDS_REDISBLOOM_FILTER,
    HOLDS_REDISBLOOM_CUCKOO,
    HOLDS_OTHER,
    HOLDS_UNKNOWN, /* the server would not say */
};

/* Asks the server for the type of the address's key. */
enum holding find_holding(struct remote *remote);

/* Dies unless a new set may take the address's key. That must be free or, with may_replace, hold a
 * set, even one whose load never ended. It leaves the reply to BITSIFT.INFO on the key. */
void check_can_replace(struct remote *remote);

/* The cause of an error reply, and the way out where there is one. */
const char *explain_reply(struct remote *remote, const struct request *request);

struct cause {
    char text[512];
};

/* The same for remote->request, in a copy that outlasts the reply. */
struct cause cause_of_reply(struct remote *remote);
/* Discards the draft and dies. */
_Noreturn void give_up(struct remote *remote, struct cause cause);

#endif
