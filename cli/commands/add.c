/* add commits once, at the end, so that a bad line leaves a file as it was. */
#include "common/abilities.h"
#include "jobs/adding.h"
#include "options/command.h"

static int run(const struct job *job) {
    struct lists lists = lists_of(job, 1);
    struct target *target = open_target(job->operands[0], job, TO_CHANGE);
    uint64_t put_back;
    int job_status = add_lists(target, job, &lists, &put_back);
    if (job_status == JOB_FAILED) {
        say_what_is_left(target);
    } else {
        commit_target(target);
        if (put_back)
            warning("%s: put back %s, now off the allowlist", target->name,
                    counted(put_back, "allowed key").text);
    }
    if (job_status == JOB_MET_FULL_SET &&
        has_abilities(target->info.structure, BITSIFT_COUNTS_COPIES))
        say("%s: kept the keys added so far; a fingerprint table counts each add, so do not add "
            "them again",
            target->name);
    close_target(target);
    return job_status;
}

const struct command add_command = {
    .name = "add",
    .operands = "SET [FILE...]",
    .least_operands = 1,
    .most_operands = ANY_NUMBER,
    .summary = "Add keys to a set",
    .details =
        "A key that was on the allowlist comes off it. A fingerprint table counts each add,\n"
        "so that each can be removed. After a bad line the set is as it was.\n",
    .examples = "bitsift add spam.bsf more.txt\n"
                "bitsift add spam.bsf -k spam.example\n",
    .groups = LIST_OPTIONS,
    .options = OPTION(OVERFILL) | OPTION(KEY),
    .checks_set_options = true,
    .run = run,
};
