#include "commands/running.h"

#include "commands/screening.h"

static void report_asides(const struct job *job, const struct remarks *remarks) {
    uint64_t invalid = remarks->asides[ASIDE_INVALID], left_out = remarks->asides[ASIDE_LEFT_OUT];
    bool has_printed = job->printing != PRINT_NOTHING && job->printing != PRINT_NOTES &&
                       job->printing != PRINT_ANSWERS && job->aside_answer == job->selected_answer;
    if (invalid)
        warning("%s line%s had no valid key, and %s %s", count_phrase(invalid).text,
                invalid == 1 ? "" : "s", invalid == 1 ? "was" : "were",
                has_printed ? "printed unchecked" : "skipped");
    if (left_out)
        warning(
            "left %s rule%s out of the set%s, as a set blocks only whole names; the first is in %s",
            count_phrase(left_out).text, left_out == 1 ? "" : "s",
            has_printed ? ", and printed each unchecked" : "", remarks->first_left_out.text);
}

struct totals run_job(const struct target *target, struct job job, const struct lists *lists) {
    if (lists->syntax.field_count > 1 && target->info.keys != BITSIFT_KEYS_TEXT)
        die("several fields make a key of text, and the set's keys are of the kind %s; give -f "
            "one field",
            bitsift_key_kind_name(target->info.keys));
    struct judge judge;
    begin_screening(&judge, target, lists, &job);
    struct totals totals = run_pipeline(&job, lists);
    end_screening(&judge);
    if (totals.exit_status != EXIT_ERROR)
        report_asides(&job, &totals.remarks);
    return totals;
}
