#include "backends/backend.h"

extern const struct backend server_backend, local_backend;

/* The first that the command line asks for is taken, and otherwise the local one. */
static const struct backend *const backends[] = {
    &server_backend,
    NULL,
};

const struct backend *backend_for(const char *name, const struct arguments *arguments) {
    for (const struct backend *const *each = backends; *each; each++)
        if ((*each)->is_chosen(name, arguments))
            return *each;
    return &local_backend;
}

struct target *open_target(const char *name, const struct arguments *arguments,
                           enum access access) {
    return backend_for(name, arguments)->open(name, arguments, access);
}

struct target *open_or_create_target(const char *name, const struct arguments *arguments,
                                     const struct lists *lists) {
    return backend_for(name, arguments)->open_or_create(name, arguments, lists);
}

struct target *create_target(const char *name, const struct arguments *arguments,
                             const struct lists *lists) {
    return backend_for(name, arguments)->create(name, arguments, lists);
}

void commit_target(struct target *target) {
    if (target->backend->commit)
        target->backend->commit(target);
}

void close_target(struct target *target) {
    target->backend->close(target);
}

bitsift_info describe_target(struct target *target) {
    return target->backend->describe(target);
}

void say_what_is_left(const struct target *target) {
    say("%s: %s", target->name, target->backend->left_after_failure);
}

unsigned threads_for(const struct target *target, const struct arguments *arguments) {
    return target->most_threads ? target->most_threads : arguments->threads;
}
