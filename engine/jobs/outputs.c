#include "jobs/outputs.h"

#include "options/address.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A new file has no more readers than any of its inputs. */
static mode_t mode_for(const struct lists *lists) {
    mode_t mode = 0666;
    for (size_t i = 0; !are_typed(lists) && i < lists->count; i++) {
        struct stat list = stat_list(lists->paths[i]);
        if (S_ISREG(list.st_mode) && !(list.st_mode & S_IRGRP))
            mode &= ~(mode_t)S_IRWXG;
        if (S_ISREG(list.st_mode) && !(list.st_mode & S_IROTH))
            mode &= ~(mode_t)S_IRWXO;
    }
    return mode;
}

static struct output open_device(const char *path) {
    int fd = hold_descriptor(open(path, O_WRONLY | O_APPEND | O_CLOEXEC));
    require(fd >= 0, path);
    if (compression_by_name(path))
        die("%s: only a regular file can be written with compression", path);
    return (struct output){.fd = fd};
}

static struct output open_file(const char *path, const struct job *job, const struct lists *lists) {
    if (is_standard_stream(path))
        return callers_output();
    struct stat status;
    bool exists = find_file(path, &status);
    if (exists && S_ISDIR(status.st_mode) && path == job->output)
        die_of(EISDIR, "%s: is a folder; name a file, or give the folder to --output-dir", path);
    if (exists && (!S_ISREG(status.st_mode) || names_descriptor(path))) {
        refuse_to_write_a_list(lists, path);
        return open_device(path);
    }
    require(!exists || access(path, W_OK) == 0, path);

    struct output output = {.fd = -1, .old_file = exists ? status : (struct stat){0}};
    struct path target = exists ? real_path(path) : (struct path){""};
    struct draft_plan plan = {.path = exists ? target.text : follow_dangling_link(path, &target),
                              .compression = compression_by_name(path),
                              .threads = job->threads,
                              .model = exists ? path : NULL,
                              .mode = mode_for(lists)};
    size_t list = find_list_at(lists, path);
    if (list < lists->count) {
        output.replaced_list = path;
        output.list = list;

        plan.compression = plan.compression ? plan.compression : compression_of_file(lists, list);
    }
    if (plan.compression && !codec_of(plan.compression))
        die("%s: %s needs %s, and this bitsift was built without it", path, plan.compression->name,
            plan.compression->library);
    output.draft = begin_draft(plan);
    return output;
}

static bool is_file(const char *path) {
    return path && !is_standard_stream(path);
}

static void refuse_to_replace(const char *path, const struct lists *seen, const char *set) {
    if (!is_file(path))
        return;
    if (is_address(path))
        die("%s: an output must be a file", path);
    if (set && are_one_place(path, set))
        die("%s is both the set and an output; write to another file", set);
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
    if (job->state && !is_file(job->output) && !job->output_directory && !caller->write &&
        caller->output < 0)
        die("--state needs an output, as its new lines would otherwise be seen and never written");
    if (job->dropped && job->output_directory && GIVEN(job, CHECKPOINT))
        die("--checkpoint cannot be used with both --dropped and --output-dir, as such a run "
            "commits only at its end");
}

static void check_dropped(const struct job *job, const struct lists *lists) {
    bool keeps_for_caller = !is_file(job->output) && !job->output_directory;
    bool drops_for_caller = !is_file(job->dropped) || is_callers_output(job->dropped);
    if (keeps_for_caller ? drops_for_caller
                         : is_file(job->output) && are_one_place(job->dropped, job->output))
        die("%s is both --dropped and the output; give each a file of its own", job->dropped);
    if (find_list_at(lists, is_file(job->dropped) ? job->dropped : NULL) < lists->count)
        die("%s is both an input and --dropped; write to another file", job->dropped);
}

/* After a run in place, its dropped records are nowhere else. */
static void refuse_to_replace_dropped(const struct job *job, const struct outputs *outputs) {
    if (outputs->kept.replaced_list && outputs->dropped.old_file.st_size && !GIVEN(job, FORCE))
        die_of(EEXIST,
               "%s: already exists, and may hold the only copy of what an earlier run dropped from "
               "%s; name another file, or add --force",
               job->dropped, outputs->kept.replaced_list);
}

static void refuse_to_append_to_input(const struct lists *lists) {
    size_t list = find_list_at(lists, NULL);
    if (list < lists->count)
        die("%s is both an input and the output; write to another file, or in place with -o",
            list_name(lists->paths[list]));
}

struct outputs open_outputs(const struct job *job, const struct lists *lists,
                            const struct lists *seen, const char *set) {
    check_options(job);
    check_seen_lists(seen, lists);
    refuse_to_replace(job->output, seen, set);
    refuse_to_replace(job->dropped, seen, set);
    struct outputs outputs = {.kept.fd = -1, .dropped.fd = -1, .has_dropped = job->dropped != NULL};
    if (job->output_directory)
        outputs.shards =
            open_shards((struct shard_plan){.lists = lists,
                                            .directory = job->output_directory,
                                            .seen = seen,
                                            .set = set,
                                            .dropped = job->dropped,
                                            .refuses_existing = !job->state && !GIVEN(job, FORCE),
                                            .threads = job->threads});
    else if (!is_file(job->output))
        refuse_to_append_to_input(lists);
    if (job->dropped) {
        check_dropped(job, lists);
        outputs.dropped = open_file(job->dropped, job, lists);
    }
    if (!job->output_directory)
        outputs.kept = open_file(job->output ? job->output : "-", job, lists);
    refuse_to_replace_dropped(job, &outputs);
    return outputs;
}

/* What another program has added to the input since it was read would go with it. */
static void require_unchanged_list(const struct output *output) {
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
    if (output->replaced_list)
        return result->lists[output->list].with_keys;
    struct counts sum = {0};
    for (size_t i = 0; i < result->list_count; i++) {
        sum.records += result->lists[i].with_keys.records;
        sum.kept += result->lists[i].with_keys.kept;
    }
    return sum;
}

/* A second run of a command with a state would do that, and so would one whose input was forgotten.
 * The file may be the only copy. */
static void refuse_to_empty(const struct job *job, const struct output *output, uint64_t size) {
    const struct result *result = job->result;
    if (GIVEN(job, FORCE) || (!output->replaced_list && size >= (uint64_t)output->old_file.st_size))
        return;
    struct counts counts = counts_with_keys(result, output);
    if (job->state && !GIVEN(job, INVERT) && counts.records && !counts.kept)
        die("%s: no line is new to the state, as if this command had run before, so the file is "
            "left as it is; write to another, or add --force",
            job->output);
    if (!result->counts.records && is_standard_stream(result->lists[0].input) &&
        result->list_count == 1)
        die("%s: standard input is empty, so the file is left as it is; name an input, or add "
            "--force",
            job->output);
}

void finish_outputs(const struct job *job, struct outputs *outputs) {
    if (outputs->kept.draft)
        refuse_to_empty(job, &outputs->kept, finish_draft(outputs->kept.draft).size);
    /* The dropped records go first, as the kept ones may take the input's place. */
    if (outputs->dropped.draft && outputs->has_dropped) {
        finish_draft(outputs->dropped.draft);
        close_draft(outputs->dropped.draft, true);
    }
    if (outputs->kept.draft) {
        if (outputs->kept.replaced_list)
            require_unchanged_list(&outputs->kept);
        close_draft(outputs->kept.draft, true);
    }
    outputs->dropped.draft = outputs->kept.draft = NULL;
}

void begin_result(const struct job *job, const struct lists *lists, struct pass *pass) {
    struct list_result *results = allocate_zeroed(lists->count * sizeof *results);
    for (size_t i = 0; i < lists->count; i++) {
        results[i].input = are_typed(lists) ? lists->typed_name : lists->paths[i];
        if (job->output_directory)
            results[i].output = copy_string(path_in(job->output_directory, lists->names[i]).text);
    }
    job->result->list_count = lists->count;
    job->result->lists = pass->list_results = results;
}

void end_result(const struct job *job, const struct totals *totals) {
    job->result->counts = totals->counts;
    job->result->seconds = totals->seconds;
}
