/* An input that is fed to its state a second time has only repeats, so its output would be empty.
 * With a window it would also push out newer keys. So a finished input is skipped or refused.
 *
 * An input is known by its name and its contents, and its output by its contents. So the corpus,
 * the outputs and the state can all be moved.
 *
 * The note is a ledger of the finished inputs, oldest first. */
#include "jobs/finished_inputs.h"

#include "common/paths.h"
#include "common/phrases.h"

#include <string.h>

static const char note_name[] = "dedup.finished";

enum {
    HAS_UNRECORDED_KEYS = 1, /* in the ledger's heading */
    HAS_KEYS = 1,            /* in an entry's flags */
    IS_INVERTED = 2,
    /* The other half is left for the unfinished run, and for other notes. */
    MOST_BYTES = BITSIFT_MAX_NOTE_BYTES / 2,
};

struct ledger ledger_in_note(struct target *state, const char *name) {
    struct ledger ledger;
    if (!read_ledger(&ledger, state->backend->get_note(state, name)))
        die("%s: its note %s is malformed", state->name, name);
    return ledger;
}

struct finished_inputs load_finished_inputs(struct target *state) {
    struct finished_inputs done = {.state = state, .ledger = ledger_in_note(state, note_name)};
    if (done.ledger.count == 0 && state->info.count > 0)
        done.ledger.heading |= HAS_UNRECORDED_KEYS;
    done.index = index_ledger(&done.ledger);
    return done;
}

static void forget_oldest(struct finished_inputs *done) {
    struct ledger *ledger = &done->ledger;
    size_t count = (ledger->count + 3) / 4;
    ledger->count -= count;
    memmove(ledger->entries, ledger->entries + count, ledger->count * sizeof *ledger->entries);
    ledger->heading |= HAS_UNRECORDED_KEYS;
    warning("%s: its list of finished inputs is full, so it no longer knows the oldest %s by name; "
            "it keeps their keys",
            done->state->name, count_phrase(count).text);
}

void note_finished_inputs(struct finished_inputs *done) {
    struct buffer note = write_ledger(&done->ledger, 0);
    while (note.size > MOST_BYTES) {
        release(note.bytes);
        forget_oldest(done);
        note = write_ledger(&done->ledger, 0);
    }
    done->state->backend->put_note(done->state, note_name, (bitsift_key){note.bytes, note.size});
    release(note.bytes);
}

bool has_unrecorded_keys(const struct finished_inputs *done) {
    return done->ledger.heading & HAS_UNRECORDED_KEYS;
}

void record_finished_input(struct finished_inputs *done, struct ledger_entry entry, bool has_keys) {
    entry.flags = (uint8_t)((has_keys ? HAS_KEYS : 0) | (done->is_inverted ? IS_INVERTED : 0));
    add_to_ledger(&done->ledger, entry);
}

bool is_same_input(const struct ledger_entry *earlier, const struct ledger_entry *later) {
    if (strcmp(earlier->input_folder, later->input_folder) == 0)
        return true;
    struct path one = path_in(earlier->input_folder, earlier->name),
                other = path_in(later->input_folder, later->name);
    return !find_file(one.text, &(struct stat){0}) || are_one_file(one.text, other.text);
}

/* A file that is read at most once, and only if its size does not settle the question. */
struct compared_file {
    const char *path;
    bool exists, is_read;
    struct digest digest;
};

static struct compared_file file_to_compare(const char *path) {
    struct stat status = {0};
    bool exists = find_file(path, &status);
    return (struct compared_file){
        .path = path, .exists = exists, .digest.size = (uint64_t)status.st_size};
}

static bool has_digest(struct compared_file *file, struct digest digest) {
    if (!file->exists || file->digest.size != digest.size)
        return false;
    if (!file->is_read)
        file->digest = digest_of_file(file->path);
    file->is_read = true;
    return are_same_digests(file->digest, digest);
}

#define LEAVE_OUT_OR_RESTART                                                                       \
    "leave that input out, or start afresh with a new --state and a new --output-dir"

static void refuse_to_redo(const struct ledger_entry *finished, const struct ledger_entry *entry,
                           struct compared_file *input, const struct compared_file *output) {
    bool is_here = strcmp(finished->output_folder, entry->output_folder) == 0;
    bool is_same_file = has_digest(input, finished->input) && is_same_input(finished, entry);
    if (!is_same_file && is_here && strcmp(finished->input_folder, entry->input_folder) == 0)
        die("%s: has changed since %s was written from it, and the state has its old keys; give a "
            "new input a new name, or " LEAVE_OUT_OR_RESTART,
            input->path, output->path);
    if (output->exists && is_same_file)
        die("%s: is not the output that was written from %s, whose keys the state has; put that "
            "output back, " LEAVE_OUT_OR_RESTART,
            output->path, input->path);
    if (output->exists && is_here)
        die("%s: already exists, and was written from the input of that name in %s; name another "
            "--output-dir",
            output->path, finished->input_folder);
    if (is_same_file && is_here)
        die("%s: is gone, and cannot be written again, as the state has the keys of %s; put it "
            "back, " LEAVE_OUT_OR_RESTART,
            output->path, input->path);
    if (is_same_file)
        die("%s: the state has its keys from a run into %s, so another output would lack its "
            "lines; " LEAVE_OUT_OR_RESTART,
            input->path, finished->output_folder);
}

/* An input's name depends on which of its folders was given, and may be any end of its path. */
static void refuse_other_name(const struct finished_inputs *done, const struct ledger_entry *entry,
                              const char *input_path) {
    struct path whole = path_in(entry->input_folder, entry->name);
    for (const char *slash = whole.text; slash; slash = strchr(slash + 1, '/')) {
        struct ledger_index namesakes = entries_named(done->index, slash + 1);
        for (size_t i = 0; strcmp(slash + 1, entry->name) != 0 && i < namesakes.count; i++) {
            const struct ledger_entry *finished = &namesakes.sorted[i].entry;
            if (!(finished->flags & HAS_KEYS) ||
                strcmp(path_in(finished->input_folder, finished->name).text, whole.text) != 0)
                continue;
            struct compared_file input = file_to_compare(input_path);
            if (has_digest(&input, finished->input))
                die("%s: the state has its keys from the run that wrote %s, so another output "
                    "would lack its lines; name the inputs as that run did, " LEAVE_OUT_OR_RESTART,
                    input_path, path_in(finished->output_folder, finished->name).text);
        }
    }
}

bool is_input_finished(const struct finished_inputs *done, const struct ledger_entry *entry,
                       const char *input_path, const char *output_path) {
    struct ledger_index namesakes = entries_named(done->index, entry->name);
    if (namesakes.count == 0) {
        refuse_other_name(done, entry, input_path);
        return false;
    }
    struct compared_file input = file_to_compare(input_path), output = file_to_compare(output_path);
    for (size_t i = 0; i < namesakes.count; i++) {
        const struct ledger_entry *finished = &namesakes.sorted[i].entry;
        if (!has_digest(&output, finished->output) || !has_digest(&input, finished->input))
            continue;
        if (finished->flags & HAS_KEYS && done->is_inverted != !!(finished->flags & IS_INVERTED))
            die("%s: was written %s -v, and the state has the keys of its "
                "input; " LEAVE_OUT_OR_RESTART,
                output_path, done->is_inverted ? "without" : "with");
        return true;
    }
    for (size_t i = 0; i < namesakes.count; i++)
        if (namesakes.sorted[i].entry.flags & HAS_KEYS)
            refuse_to_redo(&namesakes.sorted[i].entry, entry, &input, &output);
    return false;
}
