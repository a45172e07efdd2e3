#include "target.h"

#include "remote/address.h"

static struct target open_remote(const char *name, const struct arguments *arguments,
                                 const bitsift_options *to_create) {
    struct remote *remote = remote_open(name, to_create);
    struct set_report found = remote_describe(remote, false);
    struct arguments asked = *arguments;
    if (found.shards) {
        asked.set = shard_options(asked.set, found.shards);
        asked.set.capacity *= found.shards;
        asked.set.max_bytes *= found.shards;
    }
    check_agreement(name, &asked, &found.info);
    warn_if_overfilled(found.info, name);
    return (struct target){name, NULL, remote};
}

static bool is_remote(const char *name, const struct arguments *arguments) {
    if (is_address(name) && arguments->given & (OPTION(OVERFILL) | OPTION(SORT)))
        die("%s: %s works only on a file", name, GIVEN(arguments, SORT) ? "--sort" : "--overfill");
    return is_address(name);
}

struct target open_target(const char *name, const struct arguments *arguments, uint32_t flags) {
    return is_remote(name, arguments)
               ? open_remote(name, arguments, NULL)
               : (struct target){name, open_set(name, arguments, flags), NULL};
}

struct target open_or_create_target(const char *name, const struct arguments *arguments,
                                    const struct lists *lists) {
    if (!is_remote(name, arguments))
        return (struct target){name, open_or_create_set(name, arguments, lists), NULL};
    if (remote_exists(name))
        return open_remote(name, arguments, NULL);
    bitsift_options options = options_to_create(arguments, lists, true);
    return open_remote(name, arguments, &options);
}

struct target create_target(const char *name, const struct arguments *arguments,
                            const struct lists *lists) {
    if (!is_remote(name, arguments)) {
        if (arguments->shards)
            die("%s: --shards needs a redis:// address", name);
        check_can_save(name, arguments);
        return (struct target){name, create_set(arguments, lists, true), NULL};
    }
    if (arguments->shards && arguments->set.keys == BITSIFT_KEYS_DOMAIN)
        die("--shards cannot be used with --keys domain, as a name and its parents would lie in "
            "different shards");
    bitsift_options options = options_to_create(arguments, lists, true);
    return (struct target){
        name, NULL, remote_create(name, &options, arguments->shards, GIVEN(arguments, FORCE))};
}

void save_target(struct target target, const struct arguments *arguments) {
    if (target.remote)
        remote_publish(target.remote);
    else
        save_set(target.set, target.name, arguments);
}

void commit_target(struct target target) {
    if (target.set)
        commit_set(target.set, target.name);
}

void say_what_is_left(struct target target) {
    say("%s: %s", target.name,
        target.set ? "left as it was" : "the server keeps what it took before that");
}

void close_target(struct target target) {
    if (target.remote)
        remote_close(target.remote);
    bitsift_free(target.set);
}

bitsift_info describe_target(struct target target) {
    return target.remote ? remote_describe(target.remote, false).info : describe_set(target.set);
}

unsigned threads_for(struct target target, const struct arguments *arguments) {
    return target.remote ? 1 : arguments->threads;
}
