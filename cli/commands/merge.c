#include "backends/local/opening.h"
#include "backends/local/saving.h"
#include "backends/status.h"
#include "common/abilities.h"
#include "common/paths.h"
#include "options/command.h"

/* Returns a job status. */
static int merge_into(bitsift_set *set, const char *first_path, const char *path,
                      const struct job *job) {
    bitsift_set *other = open_set(path, job, BITSIFT_SHARED).set;
    bitsift_bitmap *bitmap = bitsift_bitmap_of(set), *other_bitmap = bitsift_bitmap_of(other);
    bitsift_status status;
    if (bitmap && other_bitmap)
        status = bitsift_bitmap_combine(bitmap, job->operation, other_bitmap, NULL);
    else
        status = bitsift_merge(set, other);

    int job_status = 0;
    bool is_full = status == BITSIFT_ERROR_FULL;
    if (is_full || status == BITSIFT_ERROR_MISMATCH) {
        const char *obstacle = bitsift_merge_obstacle(set, other);
        bool can_overfill =
            is_full && has_abilities(describe_set(set).structure, BITSIFT_OVERFILLS);
        say("%s and %s: %s%s", first_path, path, obstacle ? obstacle : bitsift_status_text(status),
            can_overfill ? "; or add --overfill to go on at a higher error rate" : "");
        job_status = is_full ? JOB_MET_FULL_SET : JOB_FAILED;
    } else {
        require_success(status, path);
    }
    let_go(other);
    return job_status;
}

/* Merges every input into `set`, which holds the one at index `base` already. */
static int merge_others(bitsift_set *set, size_t base, const struct job *job) {
    const char *base_path = job->operands[base];
    if (job->operation != BITSIFT_OR && !bitsift_bitmap_of(set))
        die("%s: --op %s needs bitmaps; filters have only a union", base_path,
            operation_name(job->operation));
    int job_status = 0;
    for (size_t i = 1; i < job->operand_count && !job_status; i++)
        if (i != base)
            job_status = merge_into(set, base_path, job->operands[i], job);
    return job_status;
}

/* An input that is also the output is changed under its lock, so that no key is lost that another
 * process adds meanwhile. It thus comes first, and only for andnot does that matter. */
static int merge_in_place(size_t base, const struct job *job) {
    const char *out = job->operands[0];
    if (base > 1 && job->operation == BITSIFT_ANDNOT)
        die("%s: with --op andnot, only the first input can also be the output", out);
    bitsift_set *set = open_set(out, job, BITSIFT_WRITE).set;
    int job_status = merge_others(set, base, job);
    if (!job_status) {
        commit_set(set, out);
        warn_if_overfilled(describe_set(set), out);
    }
    return job_status;
}

static int merge_into_new_file(const struct job *job) {
    const char *out = job->operands[0], *first_path = job->operands[1];
    check_can_save(out, GIVEN(job, FORCE));
    bitsift_set *first = open_set(first_path, job, BITSIFT_SHARED).set;
    bitsift_set *set;
    require_success(bitsift_copy(first, &set), first_path);
    hold_set(set);
    let_go(first);
    int job_status = merge_others(set, 1, job);
    if (!job_status) {
        const char *const *inputs = (const char *const *)job->operands + 1;
        require_success(
            derive_file(set, out, GIVEN(job, FORCE), NULL, inputs, job->operand_count - 1), out);
        warn_if_overfilled(describe_set(set), out);
    }
    return job_status;
}

static int run(const struct job *job) {
    for (size_t i = 1; i < job->operand_count; i++)
        if (are_one_file(job->operands[0], job->operands[i]))
            return merge_in_place(i, job);
    return merge_into_new_file(job);
}

const struct command merge_command = {
    .name = "merge",
    .operands = "OUT SET...",
    .least_operands = 2,
    .most_operands = ANY_NUMBER,
    .summary = "Write the union of sets",
    .details = "Filters merge best when each was created with the same -n, large enough for the\n"
               "union. OUT may be one of the inputs.\n",
    .examples = "bitsift merge all.bsf monday.bsf tuesday.bsf\n"
                "bitsift merge all.bsf all.bsf wednesday.bsf\n"
                "bitsift merge --op andnot unpaid.bsf ordered.bsf paid.bsf\n",
    .options = OPTION(OP) | OPTION(FORCE) | OPTION(OVERFILL),
    .run = run,
};
