/* Takes the place of backends/server in a build without hiredis. Every way to a set is refused, so
 * the backend's other functions are never needed. */
#include "backends/backend.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static _Noreturn void refuse(void) {
    die("a redis:// set needs hiredis, and this bitsift was built without it");
}

static struct target *open_server(const char *name, const struct job *job, enum access access) {
    refuse();
}

static struct old_set recall(const char *name, const struct job *job, key_visitor *visit,
                             void *context) {
    refuse();
}

static struct target *create(const char *name, const struct job *job, const struct lists *lists) {
    refuse();
}

static bitsift_set *load(const char *name, const struct job *job) {
    refuse();
}

static void store(const bitsift_set *set, const char *source, const char *name,
                  const struct job *job) {
    refuse();
}

static bitsift_set *import_redisbloom(const char *name, const bitsift_options *options) {
    refuse();
}

static struct buffer get_string(const char *name) {
    refuse();
}

static void set_string(const char *name, bitsift_key string, bool may_replace) {
    refuse();
}

const struct backend server_backend = {

    .open = open_server,
    .open_or_create = create,
    .recall = recall,
    .create = create,
    .load = load,
    .store = store,
    .import_redisbloom = import_redisbloom,
    .get_string = get_string,
    .set_string = set_string,
};
