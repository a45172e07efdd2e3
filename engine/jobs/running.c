#include "jobs/running.h"

#include "jobs/comparing.h"
#include "jobs/screening.h"

static void report_asides(const struct pass *pass, const struct remarks *remarks) {
    uint64_t invalid = remarks->asides[ASIDE_INVALID], left_out = remarks->asides[ASIDE_LEFT_OUT];
    bool has_printed = pass->printing != PRINT_NOTHING && pass->printing != PRINT_REWRITTEN &&
                       pass->printing != PRINT_ANSWERS &&
                       pass->aside_answer == pass->selected_answer;
    if (invalid)
        warning("%s had no valid key, and %s %s", counted(invalid, "line").text,
                invalid == 1 ? "was" : "were", has_printed ? "printed unchecked" : "skipped");
    uint64_t keyless = remarks->asides[ASIDE_KEYLESS];
    if (keyless && !pass->only_looks_up)
        warning("%s had no key, and %s %s", counted(keyless, "line").text,
                keyless == 1 ? "was" : "were", has_printed ? "printed unchecked" : "skipped");
    if (left_out)
        warning("left %s out of the set%s, as a set blocks only whole names; the first is in %s",
                counted(left_out, "rule").text, has_printed ? ", and printed each unchecked" : "",
                remarks->first_left_out.text);
}

static void note_history(void *context, const struct syntax *syntax) {
    struct target *target = context;
    struct history history;
    struct buffer note = {0};
    learn_history(&history, syntax);
    write_history(&history, &note);
    target->backend->put_note(target, HISTORY_NOTE, (bitsift_key){note.bytes, note.size});
    release(note.bytes);
}

void recall_history(struct target *target, struct pass *pass, struct history *history) {
    *history = (struct history){.has_keys = target->info.count > 0};
    if (pass->use == BITSIFT_TO_ADD && !pass->only_looks_up)
        history->use = pass->printing == PRINT_NOTHING ? USE_TO_ADD : USE_TO_DEDUP;
    if (!target->name)
        return;
    struct buffer note = target->backend->get_note(target, HISTORY_NOTE);
    read_history((bitsift_key){note.bytes, note.size}, history);
    pass->note_history = note_history;
    pass->history_context = target;
}

struct totals run_pass(struct target *target, struct pass pass, const struct lists *lists) {
    if (lists->syntax.field_count > 1 && target->info.keys != BITSIFT_KEYS_TEXT)
        die("several fields make a key of text, and the set's keys are of the kind %s; give -f "
            "one field",
            bitsift_key_kind_name(target->info.keys));
    struct judge judge;
    begin_screening(&judge, target, lists, &pass);
    prepare_for_texts(target, &pass);
    struct history history;
    recall_history(target, &pass, &history);
    struct lists with_history = *lists;
    if (!lists->syntax.history)
        with_history.syntax.history = &history;
    struct totals totals = run_pipeline(&pass, &with_history);
    if (totals.job_status != JOB_FAILED) {
        report_asides(&pass, &totals.remarks);
        remark_on_texts(target, &pass, &totals);
    }
    return totals;
}
