/* A set in a Redis or Valkey server that has bitsift's module: one key, or shards under one name.
 * Except for remote_send_keys, each call dies on failure. */
#ifndef BACKENDS_SERVER_REMOTE_H
#define BACKENDS_SERVER_REMOTE_H

#include "backends/backend.h"
#include "backends/old_set.h"

struct remote;

bool remote_exists(const char *address);
/* With options, makes the set if it is missing. */
struct remote *remote_open(const char *address, const bitsift_options *options);
/* A new set under a temporary name, which remote_publish puts at the address in one step. With 0
 * shards it is a single key. */
struct remote *remote_create(const char *address, const bitsift_options *options, size_t shards,
                             bool may_replace);
/* `heir` may be NULL. It is told once the new set is in place. */
void remote_publish(struct remote *remote, const struct heir *heir);
/* Deletes a set that was not published. */
void remote_close(struct remote *remote);

/* What one shard of a set is made with. */
bitsift_options shard_options(bitsift_options options, size_t shards);

/* The fill and the present rate are given only if it `measures`, for which the server reads a
 * sample of the bits. */
struct set_report remote_describe(struct remote *remote, bool measures);
void remote_list_allowed(struct remote *remote, enum allowed_by by, key_visitor *visit,
                         void *context);
/* Of a set with shards, the first has the notes. */
struct buffer remote_get_note(struct remote *remote, const char *name);
void remote_put_note(struct remote *remote, const char *name, bitsift_key value);

enum remote_verb {
    REMOTE_ADD,
    REMOTE_CLAIM, /* its answer may also be CONTESTED */
    REMOTE_REMOVE,
    REMOTE_CHECK,
    REMOTE_ALLOW,
    REMOTE_ALLOW_EXCEPTION,
    REMOTE_UNALLOW
};

struct remote_outcome {
    bitsift_status status; /* BITSIFT_ERROR_IO if the message has the cause */
    size_t answered;       /* the keys before the first that has no answer */
    const char *message;
};

/* Gives each key its answer or NO_ANSWER. After a failure, other shards may still have answered
 * later keys. */
struct remote_outcome remote_send_keys(struct remote *remote, enum remote_verb verb,
                                       const bitsift_key *keys, size_t count, uint8_t *answers);

/* Has the server add the keys that were claimed and new. */
void remote_confirm(struct remote *remote);
/* For how many seconds another run may be silent before this one takes its claims. */
double remote_patience(const struct remote *remote);

void remote_explain(struct remote *remote, bitsift_key key, struct explanation *explanation);

/* The key may also hold a filter of RedisBloom's, which is then imported. */
bitsift_set *remote_download(const char *address);
/* If forced, it replaces a set or a filter of RedisBloom's. */
void remote_upload(const bitsift_set *set, const char *address, bool is_forced);

/* These four are a backend's functions. */
struct old_set remote_recall(const char *address, const struct job *job, key_visitor *visit,
                             void *context);
bitsift_set *remote_import_redisbloom(const char *address, const bitsift_options *options);
struct buffer remote_get_string(const char *address);
void remote_set_string(const char *address, bitsift_key string, bool may_replace);

#endif
