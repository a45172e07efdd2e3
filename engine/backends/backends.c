#include "backends/backend.h"
#include "options/address.h"

extern const struct backend server_backend, local_backend;

const struct backend *backend_for(const char *name) {
    return name && is_address(name) ? &server_backend : &local_backend;
}

struct target *open_target(const char *name, const struct job *job, enum access access) {
    return backend_for(name)->open(name, job, access);
}

struct target *open_or_create_target(const char *name, const struct job *job,
                                     const struct lists *lists) {
    return backend_for(name)->open_or_create(name, job, lists);
}

struct target *create_target(const char *name, const struct job *job, const struct lists *lists) {
    return backend_for(name)->create(name, job, lists);
}

void commit_target(struct target *target) {
    target->backend->commit(target);
}

void close_target(struct target *target) {
    if (target->answerer->close)
        target->answerer->close(target);
}

bitsift_info describe_target(struct target *target) {
    return target->backend->describe(target);
}

void say_what_is_left(const struct target *target) {
    say("%s: %s", target->name, target->backend->left_after_failure);
}

unsigned threads_for(const struct target *target, const struct job *job) {
    return target->most_threads ? target->most_threads : job->threads;
}
