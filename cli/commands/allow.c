#include "commands.h"

#include "adding.h"
#include "sets.h"

#include <stdio.h>

struct editing {
    bitsift_set *set;
    const char *path;
    bitsift_status (*edit)(bitsift_set *set, const void *key, size_t size);
};

static void edit_keys(void *context, struct batch *batch) {
    const struct editing *editing = context;
    for (size_t i = 0; i < batch->count; i++) {
        bitsift_status status =
            editing->edit(editing->set, batch->keys[i].data, batch->keys[i].size);
        batch->answers[i] = status == BITSIFT_YES;
        if (status < 0)
            fail_at_key(batch, i, status, describe_set(editing->set), editing->path);
    }
}

int edit_allowlist(bitsift_set *set, const char *path, const struct arguments *arguments,
                   const struct lists *lists) {
    bool removes = GIVEN(arguments, REMOVE);
    struct editing editing = {set, path, removes ? bitsift_unallow : bitsift_allow};
    struct job job = {.context = &editing,
                      .apply = edit_keys,
                      .threads = 1,
                      .skipping = describe_set(set).keys,
                      .selected_answer = 1};
    struct totals totals = run_pipeline(&job, lists);
    if (GIVEN(arguments, STATS) && !totals.exit_status)
        say("%s lines, %s %s the allowlist, which now has %s keys", count_phrase(totals.keys).text,
            count_phrase(totals.selected).text, removes ? "taken off" : "put on",
            count_phrase(describe_set(set).allowed).text);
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
    bitsift_set *set = open_set(path, arguments, only_lists ? 0 : BITSIFT_WRITE);
    if (bitsift_bitmap_of(set))
        die("%s: a bitmap is exact and has no allowlist; to remove values, use 'bitsift merge --op "
            "andnot'",
            path);
    int exit_status = 0;
    char terminator = arguments->format.terminator;
    if (only_lists)
        require_success(bitsift_list_allowed(set, print_key, &terminator), path);
    else if ((exit_status = edit_allowlist(set, path, arguments, &lists)))
        say("%s: left as it was", path);
    else
        commit_set(set, path);
    bitsift_free(set);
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
