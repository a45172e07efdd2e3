/* A run commits only between inputs, and only after their outputs are on the disk. Each commit has
 * the keys together with two notes: the inputs that are finished, and those that this run has still
 * to do. The first commit comes before any output. So after a kill, an input is in one of three
 * conditions:
 *
 * - It is finished. It is skipped, as finished_inputs.c tells.
 * - It is still to do, and has no output. That is written.
 * - It is still to do, and has an output. The set is just as it was before that was written, so the
 *   same text comes again, and the output stays. Other text means that the file is some other
 *   run's. To keep it would lose this run's lines, and to replace it would lose its own.
 *
 * The third holds only if nothing else has been added in between. That is why an unfinished run
 * keeps every other run out.
 *
 * The note dedup.unfinished is a ledger of the inputs still to do, with digests of zeros. Its
 * heading is the time at which the run first began, in milliseconds since 1970. The note
 * dedup.exceptions has the keys of a blocklist's exceptions that the run will allow at its end, one
 * a line. */
#include "jobs/resuming.h"

#include "backends/local/opening.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/phrases.h"
#include "input/same_text.h"
#include "input/survey.h"
#include "jobs/finished_inputs.h"
#include "jobs/old_runs.h"
#include "records/history.h"

#include <string.h>

static const char note_name[] = "dedup.unfinished", exceptions_name[] = "dedup.exceptions";

/* The flags of an input that is still to do. */
enum {
    OWNS_OUTPUT = 1, /* its name was free, so a file there is the run's own */
    HAD_MARKER = 2,  /* from release 0.2, which may have committed its keys too */
};

struct resuming {
    struct target *state;
    const char *directory;
    struct finished_inputs finished;
    /* The heading is the time at which the run first began, in milliseconds since 1970. */
    struct ledger to_do;
    size_t done;
    const char **paths, **names; /* of the inputs to do */
    struct digest *digests;
    struct buffer *exceptions;
    bool is_bystander; /* it has nothing to do, and another run is unfinished */
    bool has_warned;
};

static bool has_output_in(const char *folder, const struct ledger_entry *entry) {
    return find_file(path_in(folder, entry->name).text, &(struct stat){0});
}

/* ---- The run that an earlier process left unfinished ---- */

static bool has_uncommitted_output(const struct ledger_entry *entry) {
    return entry->flags & OWNS_OUTPUT && has_output_in(entry->output_folder, entry);
}

static _Noreturn void refuse_other_run(const struct target *state,
                                       const struct ledger *unfinished) {
    const struct ledger_entry *first = unfinished->entries;
    die("%s: a run into %s is unfinished, from %s on, and would repeat or lose lines if another "
        "came first; run that command again to finish it, or add --give-up to this one",
        state->name, first->output_folder, path_in(first->input_folder, first->name).text);
}

static void give_up(struct target *state, struct ledger *unfinished) {
    size_t outputs = 0;
    const struct ledger_entry *first = NULL;
    for (size_t i = 0; i < unfinished->count; i++)
        if (has_uncommitted_output(&unfinished->entries[i]) && outputs++ == 0)
            first = &unfinished->entries[i];
    if (first)
        warning("%s: lacks the keys of %s of the run that is given up, from %s on", state->name,
                counted(outputs, "output").text, path_in(first->output_folder, first->name).text);
    unfinished->count = 0;
    state->backend->put_note(state, note_name, (bitsift_key){0});
}

static struct ledger load_unfinished(struct target *state, const struct job *job) {
    struct ledger unfinished = ledger_in_note(state, note_name);
    if (GIVEN(job, GIVE_UP))
        give_up(state, &unfinished);
    return unfinished;
}

void require_no_unfinished_run(struct target *state, const struct job *job) {
    struct ledger unfinished = load_unfinished(state, job);
    if (unfinished.count)
        refuse_other_run(state, &unfinished);
}

/* ---- What this run has to do ---- */

struct planning {
    const struct lists *lists;
    struct ledger named; /* an entry for each list */
    struct ledger_index index;
    struct ledger unfinished;
    bool is_same_folder; /* as the unfinished run's */
    bool is_old_state;
    struct named_input {
        const struct ledger_entry *unfinished; /* or NULL */
        bool is_planned;
    } * inputs;
    bool has_new_inputs, has_checked_fields;
};

static struct ledger name_inputs(const struct lists *lists, const char *output_folder) {
    struct ledger named = {0};
    struct ledger_entry entry = {.output_folder = output_folder};
    struct path last_folder = {""};
    for (size_t i = 0; i < lists->count; i++) {
        entry.name = lists->names[i];
        struct path folder =
            format_path("%.*s.", (int)(entry.name - lists->paths[i]), lists->paths[i]);
        if (strcmp(folder.text, last_folder.text) != 0)
            entry.input_folder = copy_string(real_path(folder.text).text);
        last_folder = folder;
        add_to_ledger(&named, entry);
    }
    return named;
}

/* Which list an input of the unfinished run is. False if it is none. */
static bool find_list(const struct planning *planning, const struct ledger_entry *entry,
                      size_t *list) {
    struct ledger_index found = entries_named(planning->index, entry->name);
    if (found.count == 0 || !is_same_input(entry, &found.sorted->entry))
        return false;
    *list = found.sorted->place;
    return true;
}

/* A finished input is not read, so other fields than the state's could pass unnoticed. */
static void check_fields(struct target *state, struct planning *planning, size_t list) {
    if (planning->has_checked_fields)
        return;
    planning->has_checked_fields = true;
    struct history history = {.use = USE_TO_DEDUP, .has_keys = true};
    struct buffer note = state->backend->get_note(state, HISTORY_NOTE);
    read_history((bitsift_key){note.bytes, note.size}, &history);
    struct lists lists = *planning->lists;
    lists.syntax.history = &history;
    if (history.is_known && lists.syntax.field_count)
        check_start(&lists, list);
    release(note.bytes);
}

static void plan_input(struct resuming *resuming, struct planning *planning, size_t list) {
    struct named_input *named = &planning->inputs[list];
    if (named->is_planned)
        return;
    named->is_planned = true;
    struct ledger_entry entry = planning->named.entries[list];
    const char *input = planning->lists->paths[list];
    struct path output = path_in(resuming->directory, entry.name);
    if (named->unfinished && planning->is_same_folder) {
        entry.flags = named->unfinished->flags;
    } else if (is_input_finished(&resuming->finished, &entry, input, output.text)) {
        check_fields(resuming->state, planning, list);
        return;
    }

    if (!has_output_in(resuming->directory, &entry)) {
        entry.flags = OWNS_OUTPUT;
    } else if (has_marker(output.text)) {
        entry.flags = OWNS_OUTPUT | HAD_MARKER;
    } else if (planning->is_old_state &&
               must_trust_old_output(resuming->state, input, output.text)) {
        entry.input = digest_of_file(input);
        entry.output = digest_of_file(output.text);
        record_finished_input(&resuming->finished, entry, true);
        return;
    }
    planning->has_new_inputs |= !named->unfinished;
    resuming->paths[resuming->to_do.count] = input;
    resuming->names[resuming->to_do.count] = entry.name;
    add_to_ledger(&resuming->to_do, entry);
}

/* The inputs up to the last that has an output come first, and in their old order, just as they
 * would if a commit had followed them. */
static void plan_inputs(struct resuming *resuming, struct planning *planning) {
    const struct ledger *unfinished = &planning->unfinished;
    size_t written = 0, list;
    for (size_t i = 0; i < unfinished->count; i++) {
        if (!find_list(planning, &unfinished->entries[i], &list))
            continue;
        planning->inputs[list].unfinished = &unfinished->entries[i];
        if (has_output_in(resuming->directory, &unfinished->entries[i]))
            written = i + 1;
    }
    for (size_t i = 0; i < written; i++)
        if (find_list(planning, &unfinished->entries[i], &list))
            plan_input(resuming, planning, list);
    for (list = 0; list < planning->named.count; list++)
        plan_input(resuming, planning, list);
}

/* In the same folder, a run may add inputs or leave some out, but one that does both is another
 * run. In another folder it must have them all, and the old one must be gone or have no output. */
static void require_same_run(const struct resuming *resuming, const struct planning *planning) {
    const struct ledger *unfinished = &planning->unfinished;
    for (size_t i = 0, list; i < unfinished->count; i++) {
        const struct ledger_entry *entry = &unfinished->entries[i];
        bool is_named = find_list(planning, entry, &list);
        if (planning->is_same_folder ? !is_named && planning->has_new_inputs
                                     : !is_named || has_uncommitted_output(entry))
            refuse_other_run(resuming->state, unfinished);
        if (!is_named && has_uncommitted_output(entry))
            refuse_forgotten_output(path_in(resuming->directory, entry->name).text);
    }
}

static void plan_run(struct resuming *resuming, const struct job *job, const struct lists *lists) {
    const char *folder = copy_string(real_path(resuming->directory).text);
    struct planning planning = {.lists = lists,
                                .named = name_inputs(lists, folder),
                                .unfinished = load_unfinished(resuming->state, job),
                                .is_old_state = is_from_old_release(resuming->state),
                                .inputs = allocate_zeroed(lists->count * sizeof *planning.inputs)};
    const struct ledger *unfinished = &planning.unfinished;
    planning.index = index_ledger(&planning.named);
    planning.is_same_folder =
        unfinished->count && strcmp(unfinished->entries->output_folder, folder) == 0;
    if (!GIVEN(job, GIVE_UP))
        refuse_forgotten_markers(resuming->directory, planning.index);
    plan_inputs(resuming, &planning);
    /* A script that is run again passes through its finished runs on the way to the broken one. */
    resuming->is_bystander = unfinished->count && !resuming->to_do.count;
    if (!resuming->is_bystander)
        require_same_run(resuming, &planning);
    resuming->to_do.heading =
        planning.is_same_folder ? unfinished->heading : milliseconds_of_calendar();
}

/* ---- While it runs ---- */

/* A window forgets at each quarter. After that, the same input rightly gives other lines. */
static bool has_window_moved_on(const struct resuming *resuming) {
    uint64_t quarter = resuming->state->info.window * 250;
    return quarter && milliseconds_of_calendar() / quarter != resuming->to_do.heading / quarter;
}

static void warn_of_only_repeats(struct resuming *resuming, const char *output) {
    if (resuming->has_warned)
        return;
    resuming->has_warned = true;
    warning("%s: its input has no new key, and the state does not know where all of its keys are "
            "from; if an earlier run read that input, the lines are only in that run's output",
            output);
}

static bool judge_output(void *context, const struct written_output *written) {
    struct resuming *resuming = context;
    struct ledger_entry entry = resuming->to_do.entries[written->list];
    struct path output = path_in(resuming->directory, entry.name);
    bool may_be_finished = has_unrecorded_keys(&resuming->finished) && !written->keys.has_new;
    bool takes_name = !has_output_in(resuming->directory, &entry);
    entry.input = resuming->digests[written->list];
    entry.output = takes_name ? written->digest : digest_of_file(output.text);
    if (takes_name && may_be_finished && written->keys.has_any)
        warn_of_only_repeats(resuming, output.text);

    bool is_own = entry.flags == OWNS_OUTPUT;
    if (!are_same_digests(entry.output, written->digest) && (is_own || !may_be_finished) &&
        !have_same_text(output.text, hidden_path(output.text, DRAFT_SUFFIX).text)) {
        if (!is_own || !has_window_moved_on(resuming))
            die("%s: already exists, and is not what this run writes, so it is from other input, "
                "options or state; %s",
                output.text,
                entry.flags & OWNS_OUTPUT
                    ? "the state does not have its keys yet, so remove it to have it written anew"
                    : "leave that input out, or name another --output-dir");
        entry.output = written->digest;
        takes_name = true;
    }
    record_finished_input(&resuming->finished, entry, written->keys.has_any);
    resuming->done++;
    /* Only the state knows that this output is part of an unfinished run. */
    if (takes_name)
        keep_new_file(resuming->state->new_file);
    return takes_name;
}

void note_progress_of_run(struct resuming *resuming) {
    note_finished_inputs(&resuming->finished);
    if (resuming->is_bystander)
        return;
    const struct buffer *exceptions = resuming->exceptions;
    resuming->state->backend->put_note(resuming->state, exceptions_name,
                                       (bitsift_key){exceptions->bytes, exceptions->size});
    struct buffer note = {0};
    if (resuming->done < resuming->to_do.count)
        note = write_ledger(&resuming->to_do, resuming->done);
    resuming->state->backend->put_note(resuming->state, note_name,
                                       (bitsift_key){note.bytes, note.size});
    release(note.bytes);
}

struct resuming *begin_resuming(struct target *state, const struct job *job, struct lists *lists,
                                struct output_dir *output_dir, struct buffer *exceptions) {
    struct resuming *resuming = resize(NULL, sizeof *resuming);
    *resuming =
        (struct resuming){.state = state,
                          .directory = job->output_directory,
                          .finished = load_finished_inputs(state),
                          .exceptions = exceptions,
                          .paths = allocate_zeroed(lists->count * sizeof *resuming->paths),
                          .names = allocate_zeroed(lists->count * sizeof *resuming->names),
                          .digests = allocate_zeroed(lists->count * sizeof *resuming->digests)};
    resuming->finished.is_inverted = GIVEN(job, INVERT);
    plan_run(resuming, job, lists);
    if (!resuming->is_bystander)
        *exceptions = state->backend->get_note(state, exceptions_name);
    narrow_lists(lists, resuming->paths, resuming->names, resuming->to_do.count);
    lists->digests = resuming->digests;
    set_output_judge(output_dir, judge_output, resuming);
    note_progress_of_run(resuming);
    commit_target(state);
    remove_markers(resuming->directory);
    return resuming;
}
