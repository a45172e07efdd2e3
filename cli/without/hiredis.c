/* Takes the place of remote/ in a build without hiredis. */
#include "remote/remote.h"

#include "report.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

static _Noreturn void refuse(void) {
    die("a redis:// set needs hiredis, and this bitsift was built without it");
}

bool remote_exists(const char *address) {
    refuse();
}

struct remote *remote_open(const char *address, const bitsift_options *options) {
    refuse();
}

struct remote *remote_create(const char *address, const bitsift_options *options, size_t shards,
                             bool may_replace) {
    refuse();
}

void remote_publish(struct remote *remote) {
    refuse();
}

void remote_close(struct remote *remote) {
    refuse();
}

bitsift_options shard_options(bitsift_options options, size_t shards) {
    refuse();
}

struct set_report remote_describe(struct remote *remote, bool measures) {
    refuse();
}

void remote_list_allowed(struct remote *remote, bitsift_status (*visit)(void *, bitsift_key),
                         void *context) {
    refuse();
}

struct remote_failure remote_run(struct remote *remote, enum remote_verb verb,
                                 const bitsift_key *keys, size_t count, uint8_t *answers) {
    refuse();
}

bitsift_set *remote_download(const char *address) {
    refuse();
}

void remote_upload(const bitsift_set *set, const char *address, bool is_forced) {
    refuse();
}
