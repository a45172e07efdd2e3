/* A set in a Redis or Valkey server that has bitsift's module: one key, or shards under one name.
 * Except for remote_answer, each call dies on failure. */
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

/* What one shard of a set is made with. */
bitsift_options shard_options(bitsift_options options, size_t shards);

/* For how many seconds another run may be silent before this one takes its claims. */
double remote_patience(const struct remote *remote);

/* ---- The backend's functions ---- */

/* VERB_ADD_IF_NEW makes claims, and the second has the server add those that were new. */
answer_function remote_answer;
void remote_confirm(struct target *target);
void remote_explain(struct target *target, bitsift_key key, struct explanation *explanation);
/* Deletes a set that was not published. */
void remote_close(struct target *target);

/* The server measures a sample of the bits. */
struct set_report remote_describe(struct target *target, bool measures);
void remote_list_allowed(struct target *target, enum allowed_by by, key_visitor *visit,
                         void *context);
/* Of a set with shards, the first has the notes. */
struct buffer remote_get_note(struct target *target, const char *name);
void remote_put_note(struct target *target, const char *name, bitsift_key value);

/* With either of the first two, the key may also hold a filter of RedisBloom's. */
bitsift_set *remote_download(const char *address, const struct job *job);
void remote_upload(const bitsift_set *set, const char *source, const char *address,
                   const struct job *job);
struct old_set remote_recall(const char *address, const struct job *job, key_visitor *visit,
                             void *context);
bitsift_set *remote_import_redisbloom(const char *address, const bitsift_options *options);
struct buffer remote_get_string(const char *address);
void remote_set_string(const char *address, bitsift_key string, bool may_replace);

#endif
