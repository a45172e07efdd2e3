#include "commands.h"

#include "adding.h"

#include <stdio.h>

struct editing {
    struct target target;
    bitsift_info before;
    bool removes;
    struct cautions cautions;
};

static void edit_keys(void *context, struct batch *batch) {
    struct editing *editing = context;
    struct target target = editing->target;
    if (!editing->removes)
        warn_of_keys(&editing->cautions, batch, target.name, editing->before.keys);
    if (target.remote) {
        run_on_server(batch, 0, batch->count, editing->removes ? REMOTE_UNALLOW : REMOTE_ALLOW,
                      target, editing->before);
        return;
    }
    for (size_t i = 0; i < batch->count; i++) {
        bitsift_status status = (editing->removes ? bitsift_unallow : bitsift_allow)(
            target.set, batch->keys[i].data, batch->keys[i].size);
        batch->answers[i] = status == BITSIFT_YES;
        if (status < 0)
            fail_at_key(batch, i, status, editing->before, target.name);
    }
}

int edit_allowlist(struct target target, const struct arguments *arguments,
                   const struct lists *lists) {
    bool removes = GIVEN(arguments, REMOVE);
    struct editing editing = {
        .target = target, .before = describe_target(target), .removes = removes};
    struct job job = {.context = &editing,
                      .apply = edit_keys,
                      .threads = 1,
                      .skipping.kind = editing.before.keys,
                      .selected_answer = 1};
    struct totals totals = run_pipeline(&job, lists);
    if (GIVEN(arguments, STATS) && !totals.exit_status)
        say("%s lines, %s %s the allowlist, which now has %s keys", count_phrase(totals.keys).text,
            count_phrase(totals.selected).text, removes ? "taken off" : "put on",
            count_phrase(describe_target(target).allowed).text);
    return totals.exit_status;
}

static bitsift_status print_key(void *terminator, bitsift_key key) {
    fwrite(key.data, 1, key.size, stdout);
    putchar(*(const char *)terminator);
    return BITSIFT_OK;
}

static int run(const struct arguments *arguments) {
    const char *path = arguments->operands[0];
    bool only_lists = GIVEN(arguments, LIST);
    struct lists lists = only_lists ? (struct lists){0} : lists_of(arguments, 1);
    struct target target = open_target(path, arguments, only_lists ? 0 : BITSIFT_WRITE);
    if (describe_target(target).structure == BITSIFT_BITMAP)
        die("%s: a bitmap is exact and has no allowlist; to remove values, use 'bitsift merge --op "
            "andnot'",
            path);
    int exit_status = 0;
    char terminator = arguments->format.terminator;
    if (only_lists && target.remote)
        remote_list_allowed(target.remote, print_key, &terminator);
    else if (only_lists)
        require_success(bitsift_list_allowed(target.set, print_key, &terminator), path);
    else if ((exit_status = edit_allowlist(target, arguments, &lists)))
        say_what_is_left(target);
    else
        commit_target(target);
    close_target(target);
    return exit_status;
}

const struct command allow_command = {
    "allow",
    "SET [FILE...]",
    "Put keys on a filter's exact allowlist",
    "An allowed key is not in the set, whatever the filter says, until it is added again.\n"
    "The list holds up to 2,000,000 keys.\n"
    "\n"
    "Examples:\n"
    "  bitsift allow spam.bsf -k good.example\n"
    "  bitsift allow spam.bsf --remove -k good.example\n"
    "  bitsift allow spam.bsf --list > good.txt     # for create --allow good.txt\n",
    LIST_OPTIONS | OPTION(KEYS) | OPTION(KEY) | OPTION(REMOVE) | OPTION(LIST),
    1,
    SIZE_MAX,
    run,
};
