#include "jobs/outputs.h"

#include "jobs/output_checks.h"
#include "jobs/parquet_outputs.h"

#include <fcntl.h>
#include <unistd.h>

/* A new file has no more readers than any of its inputs. */
static mode_t mode_for(const struct lists *lists) {
    mode_t mode = 0666 & ~lists->denied_by_folders;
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
    struct parquet_inputs parquet = parquet_inputs_for(path, job, lists);
    if (is_standard_stream(path))
        return callers_output();
    struct stat status;
    bool exists = find_file(path, &status);
    if (exists && (!S_ISREG(status.st_mode) || names_descriptor(path))) {
        refuse_to_write_a_list(lists, path);
        return open_device(path);
    }
    require(!exists || access(path, W_OK) == 0, path);

    struct output output = {.fd = -1, .old_file = exists ? status : (struct stat){0}};
    struct path target = exists ? real_path(path) : (struct path){""};
    struct draft_plan plan = {.path = exists ? target.text : follow_dangling_link(path, &target),
                              .compression = compression_by_name(path),
                              .parquet = parquet,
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

struct outputs open_outputs(const struct job *job, const struct lists *lists,
                            const struct lists *seen, const char *set) {
    check_outputs(job, lists, seen, set);
    check_parquet_options(job, lists);
    struct outputs outputs = {.kept.fd = -1, .dropped.fd = -1, .has_dropped = job->dropped != NULL};
    if (job->output_directory)
        outputs.output_dir = open_output_dir(
            (struct output_dir_plan){.lists = lists,
                                     .directory = job->output_directory,
                                     .seen = seen,
                                     .set = set,
                                     .dropped = job->dropped,
                                     .refuses_existing = !job->state && !GIVEN(job, FORCE),
                                     .threads = job->threads});
    if (job->dropped)
        outputs.dropped = open_file(job->dropped, job, lists);
    if (!job->output_directory)
        outputs.kept = open_file(job->output ? job->output : "-", job, lists);
    refuse_to_replace_dropped(job, &outputs);
    return outputs;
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
    job->result->paragraphs = totals->text_counts.paragraphs;
    job->result->repeated_paragraphs = totals->text_counts.repeated_paragraphs;
    job->result->seconds = totals->seconds;
}
