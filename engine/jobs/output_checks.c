#include "jobs/output_checks.h"

#include "input/tidying.h"
#include "options/address.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static bool is_file(const char *path) {
    return path && !is_standard_stream(path);
}

static bool keeps_for_caller(const struct job *job) {
    return !is_file(job->output) && !job->output_directory;
}

static bool is_saved_set(const char *path) {
    struct stat status;
    char start[sizeof SET_MAGIC - 1];
    int fd =
        find_file(path, &status) && S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    bool is_set = fd >= 0 && read(fd, start, sizeof start) == sizeof start &&
                  !memcmp(start, SET_MAGIC, sizeof start);
    if (fd >= 0)
        close(fd);
    return is_set;
}

static void refuse_to_replace(const char *path, const struct lists *seen, const char *set) {
    if (!is_file(path))
        return;
    if (is_address(path))
        die("%s: an output must be a file", path);
    if (set && are_one_place(path, set))
        die("%s is both the set and an output; write to another file", set);
    if (is_saved_set(path))
        die_of(EEXIST,
               "%s: is a bitsift set, and cannot be made again from an output; write to "
               "another file",
               path);
    if (find_list_at(seen, path) < seen->count)
        die("%s is both --seen and an output, so its lines would be lost; to add the new lines to "
            "it, append with >>",
            path);
}

static void check_seen_lists(const struct lists *seen, const struct lists *lists) {
    size_t pipes = 0;
    for (size_t i = 0; i < seen->count; i++)
        pipes += is_standard_stream(seen->paths[i]);
    for (size_t i = 0; pipes && i < lists->count; i++)
        if (is_standard_stream(lists->paths[i]))
            die("standard input cannot be both --seen and an input");
    size_t list = find_list_at(seen, NULL);
    if (list == seen->count)
        return;
    if (!(fcntl(present_caller()->output, F_GETFL) & O_APPEND))
        die("%s is both --seen and the output, and '>' has emptied it; '>>' adds the new lines to "
            "a list",
            list_name(seen->paths[list]));
    if (compression_of_file(seen, list) || compression_by_name(seen->paths[list]))
        die("%s: is compressed, and the lines that are added to it would not be; unpack it first",
            seen->paths[list]);
}

static void check_options(const struct job *job) {
    const struct caller *caller = present_caller();
    if (GIVEN(job, JSON) && !GIVEN(job, STATS))
        die("--json needs --stats");
    if (GIVEN(job, FORCE) && !job->output_directory && !job->output)
        die("--force needs -o or --output-dir");
    if (GIVEN(job, FORCE) && job->state && job->output_directory)
        die("--force cannot be used with --state and --output-dir, as the lines of a finished "
            "output cannot be written again");
    if (job->state && keeps_for_caller(job) && !caller->write && caller->output < 0)
        die("--state needs an output, as its new lines would otherwise be seen and never written");
    if (job->dropped && job->output_directory && GIVEN(job, CHECKPOINT))
        die("--checkpoint cannot be used with both --dropped and --output-dir, as such a run "
            "commits only at its end");
}

static void check_dropped(const struct job *job, const struct lists *lists) {
    bool drops_for_caller = !is_file(job->dropped) || is_callers_output(job->dropped);
    if (keeps_for_caller(job) ? drops_for_caller
                              : is_file(job->output) && are_one_place(job->dropped, job->output))
        die("%s is both --dropped and the output; give each a file of its own", job->dropped);
    if (find_list_at(lists, is_file(job->dropped) ? job->dropped : NULL) < lists->count)
        die("%s is both an input and --dropped; write to another file", job->dropped);
}

void check_outputs(const struct job *job, const struct lists *lists, const struct lists *seen,
                   const char *set) {
    check_options(job);
    check_seen_lists(seen, lists);
    refuse_to_replace(job->output, seen, set);
    refuse_to_replace(job->dropped, seen, set);
    struct stat status;
    if (is_file(job->output) && find_file(job->output, &status) && S_ISDIR(status.st_mode))
        die_of(EISDIR, "%s: is a folder; name a file, or give the folder to --output-dir",
               job->output);
    if (keeps_for_caller(job))
        refuse_to_write_a_list(lists, NULL);
    if (job->dropped)
        check_dropped(job, lists);
}

/* After a run in place, its dropped records are nowhere else. */
void refuse_to_replace_dropped(const struct job *job, const struct outputs *outputs) {
    if (outputs->kept.replaced_list && outputs->dropped.old_file.st_size && !GIVEN(job, FORCE))
        die_of(EEXIST,
               "%s: already exists, and may hold the only copy of what an earlier run dropped from "
               "%s; name another file, or add --force",
               job->dropped, outputs->kept.replaced_list);
}

/* A plain dedup leaves a copy of each line in the file, and these do not. */
void refuse_to_lose_lines(const struct job *job, const struct outputs *outputs, bool has_old_keys) {
    const char *list = outputs->kept.replaced_list;
    if (!list || GIVEN(job, FORCE))
        return;
    if (GIVEN(job, LIMIT))
        die("%s: in place, --limit would cut off the rest of the file; write to another, or add "
            "--force",
            list);
    if (!job->dropped && (GIVEN(job, INVERT) || has_old_keys))
        die("%s: in place, %s, and it may be their only copy, so it is left as it is; write to "
            "another file, keep them with --dropped, or add --force",
            list,
            GIVEN(job, INVERT)
                ? "-v would take out its distinct lines"
                : "the lines that the state has from earlier runs would be taken out");
}

void refuse_to_drop_anew(const struct job *job, const struct outputs *outputs) {
    if (outputs->dropped.old_file.st_size)
        die_of(EEXIST,
               "%s: already exists, and would lose the records of the inputs that are finished; "
               "name another file for the new ones",
               job->dropped);
}

/* What another program has added to the input since it was read would go with it. */
void require_unchanged_list(const struct output *output) {
    struct stat now = stat_list(output->replaced_list);
    const struct stat *before = &output->old_file;
    if (!is_same_file(&now, before) || now.st_size != before->st_size ||
        memcmp(&now.st_mtim, &before->st_mtim, sizeof now.st_mtim) != 0)
        die("%s: changed during the run, so it is left as it is; run again when nothing writes to "
            "it",
            output->replaced_list);
}

/* Those of the input that the output replaces, or else of all. */
static struct counts counts_with_keys(const struct result *result, const struct output *output) {
    struct counts sum = {0};
    for (size_t i = 0; i < result->list_count; i++)
        if (!output->replaced_list || i == output->list)
            add_counts(&sum, result->lists[i].with_keys);
    return sum;
}

/* A second run of a command with a state would do that, and so would one whose input was forgotten.
 * The file may be the only copy. */
void refuse_to_empty(const struct job *job, const struct output *output, uint64_t size) {
    const struct result *result = job->result;
    if (GIVEN(job, FORCE) || (!output->replaced_list && size >= (uint64_t)output->old_file.st_size))
        return;
    struct counts counts = counts_with_keys(result, output);
    if (job->state && !GIVEN(job, INVERT) && counts.records && !counts.kept)
        die("%s: no line is new to the state, as if this command had run before, so the file is "
            "left as it is; write to another, or add --force",
            job->output);
    if (!result->counts.records && result->list_count == 1 &&
        is_standard_stream(result->lists[0].input))
        die("%s: standard input is empty, so the file is left as it is; name an input, or add "
            "--force",
            job->output);
}
