#include "commands/running.h"

#include "commands/screening.h"

#include <stdlib.h>

static void report_asides(const struct job *job, const struct remarks *remarks) {
    uint64_t invalid = remarks->asides[ASIDE_INVALID], left_out = remarks->asides[ASIDE_LEFT_OUT];
    bool has_printed = job->printing != PRINT_NOTHING && job->printing != PRINT_NOTES &&
                       job->printing != PRINT_ANSWERS && job->aside_answer == job->selected_answer;
    if (invalid)
        warning("%s line%s had no valid key, and %s %s", count_phrase(invalid).text,
                invalid == 1 ? "" : "s", invalid == 1 ? "was" : "were",
                has_printed ? "printed unchecked" : "skipped");
    uint64_t keyless = remarks->asides[ASIDE_KEYLESS];
    if (keyless && !job->only_looks_up)
        warning("%s line%s had no key, and %s %s", count_phrase(keyless).text,
                keyless == 1 ? "" : "s", keyless == 1 ? "was" : "were",
                has_printed ? "printed unchecked" : "skipped");
    if (left_out)
        warning(
            "left %s rule%s out of the set%s, as a set blocks only whole names; the first is in %s",
            count_phrase(left_out).text, left_out == 1 ? "" : "s",
            has_printed ? ", and printed each unchecked" : "", remarks->first_left_out.text);
}

static void note_history(void *context, const struct syntax *syntax) {
    struct target *target = context;
    struct history history;
    struct buffer note = {0};
    learn_history(&history, syntax);
    write_history(&history, &note);
    target->backend->put_note(target, HISTORY_NOTE, (bitsift_key){note.bytes, note.size});
    free(note.bytes);
}

/* The history points into the note that this returns. */
static struct buffer recall_history(struct target *target, struct job *job,
                                    struct history *history) {
    *history = (struct history){.has_keys = target->info.count > 0};
    if (job->use == BITSIFT_TO_ADD && !job->only_looks_up)
        history->use = job->printing == PRINT_NOTHING ? USE_TO_ADD : USE_TO_DEDUP;
    if (!target->name)
        return (struct buffer){0};
    struct buffer note = target->backend->get_note(target, HISTORY_NOTE);
    read_history((bitsift_key){note.bytes, note.size}, history);
    job->note_history = note_history;
    job->history_context = target;
    return note;
}

struct totals run_job(struct target *target, struct job job, const struct lists *lists) {
    if (lists->syntax.field_count > 1 && target->info.keys != BITSIFT_KEYS_TEXT)
        die("several fields make a key of text, and the set's keys are of the kind %s; give -f "
            "one field",
            bitsift_key_kind_name(target->info.keys));
    struct judge judge;
    begin_screening(&judge, target, lists, &job);
    struct history history;
    struct buffer note = recall_history(target, &job, &history);
    struct lists with_history = *lists;
    with_history.syntax.history = &history;
    struct totals totals = run_pipeline(&job, &with_history);
    free(note.bytes);
    end_screening(&judge);
    if (totals.exit_status != EXIT_ERROR)
        report_asides(&job, &totals.remarks);
    return totals;
}
