#include "backends/backend.h"
#include "options/address.h"

extern const struct backend server_backend, local_backend;

const struct backend *backend_for(const char *name) {
    if (!name || !is_address(name))
        return &local_backend;
    if (!server_backend.open)
        die("a redis:// set needs hiredis, and this bitsift was built without it");
    return &server_backend;
}

void ask_target(struct target *target, enum verb verb, const struct question *question,
                struct answers *answers) {
    target->answerer->answer(target, verb, question, answers);
}

struct target *open_target(const char *name, const struct job *job, enum access access) {
    return backend_for(name)->open(name, job, access);
}

void commit_target(struct target *target) {
    target->backend->commit(target);
}

void close_target(struct target *target) {
    if (target->answerer->close)
        target->answerer->close(target);
}

bitsift_info describe_target(struct target *target) {
    return target->backend->describe(target, false).info;
}

void say_what_is_left(const struct target *target) {
    say("%s: %s", target->name, target->backend->left_after_failure);
}

unsigned threads_for(const struct target *target, const struct job *job) {
    return target->most_threads ? target->most_threads : job->threads;
}
