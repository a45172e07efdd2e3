/* A rebuild keeps all that was chosen for the old set, since a set that has lost its key kind or
 * its window goes on working, with wrong answers. It does not keep what came from the old lists: a
 * size that was guessed, their exceptions, and the list of finished shards. */
#include "commands/rebuilding.h"

#include "common/abilities.h"
#include "common/memory.h"
#include "records/comments.h"
#include "records/history.h"

#include <stdlib.h>

static bool rules_out(const struct arguments *arguments, enum option_id id) {
    return arguments->given & option_specs[id].excludes;
}

static bool asks_for_window(const bitsift_options *options) {
    return options->window || options->window_keys;
}

static void keep_structure(struct arguments *arguments, const bitsift_info *old) {
    bitsift_options *options = &arguments->set;
    if (GIVEN(arguments, LAYOUT) || GIVEN(arguments, BITMAP) || asks_for_window(options))
        return;
    if (has_window(old->structure) && !rules_out(arguments, OPT_WINDOW)) {
        options->window = old->window;
        options->window_keys = old->window_keys;
    }
    bool has_other_keys = GIVEN(arguments, KEYS) && options->keys != old->keys;
    bool stays_bitmap = !has_abilities(old->structure, BITSIFT_HAS_RATE) && !has_other_keys &&
                        !rules_out(arguments, OPT_BITMAP) && !GIVEN(arguments, SHARDS);
    if (stays_bitmap || is_layout(old->structure))
        options->structure = old->structure;
}

/* The rules belong to the kind, and go with it. */
static void keep_keys(struct arguments *arguments, const bitsift_info *old) {
    bitsift_options *options = &arguments->set;
    bool has_integer_funnel = options->funnel >= BITSIFT_FUNNEL_INT;
    bool has_other_funnel =
        GIVEN(arguments, FUNNEL) && has_integer_funnel != (old->keys == BITSIFT_KEYS_INT);
    if (GIVEN(arguments, BITMAP) || has_other_funnel ||
        (GIVEN(arguments, KEYS) && options->keys != old->keys))
        return;
    options->keys = old->keys;
    options->flags |= old->flags & BITSIFT_IGNORE_CASE;
    if (!GIVEN(arguments, URL_RULE))
        options->flags |= old->flags & BITSIFT_URL_RULES;
    if (!GIVEN(arguments, FUNNEL) && has_abilities(options->structure, BITSIFT_MATCHES_GUAVA))
        options->funnel = old->funnel;
}

static void keep_size(struct arguments *arguments, const bitsift_info *old) {
    bitsift_options *options = &arguments->set;
    /* Any two of these decide the third. */
    bool gives_rate =
        GIVEN(arguments, ERROR_RATE) || (GIVEN(arguments, CAPACITY) && GIVEN(arguments, MEMORY));
    if (!gives_rate && old->unchosen_rate == 0)
        options->error_rate = old->error_rate;
    if (!GIVEN(arguments, MEMORY))
        options->max_bytes = old->max_bytes;
    /* A capacity that the set has outgrown is one of the reasons to rebuild it. */
    bool has_fitting_capacity =
        !(old->flags & BITSIFT_CAPACITY_GUESS) && old->stages == 1 && !old->window_keys;
    bool gives_size =
        GIVEN(arguments, CAPACITY) || GIVEN(arguments, MEMORY) || options->window_keys;
    if (has_fitting_capacity && !gives_size && !(old->max_bytes && gives_rate))
        options->capacity = old->initial_capacity;
    if (has_abilities(old->structure, BITSIFT_ADDS_STAGES))
        options->flags |= old->flags & BITSIFT_NO_GROW;
}

struct arguments with_old_options(const struct arguments *given, const struct old_set *old) {
    struct arguments arguments = *given;
    bitsift_options *options = &arguments.set;
    const bitsift_info *info = &old->info;
    if (is_described(old)) {
        keep_structure(&arguments, info);
        keep_keys(&arguments, info);
    }
    if (!has_abilities(options->structure, BITSIFT_HAS_RATE) || GIVEN(given, BITS))
        return arguments;
    if (is_described(old) && has_abilities(info->structure, BITSIFT_HAS_RATE))
        keep_size(&arguments, info);
    if (asks_for_window(options))
        options->flags |= info->flags & BITSIFT_REFRESH;
    if (!GIVEN(given, SEED) && info->seed != BITSIFT_AUTO_SEED &&
        has_abilities(options->structure, BITSIFT_HAS_SEED))
        options->seed = info->seed;
    if (!GIVEN(given, SHARDS) && !is_blocklist_kind(options->keys))
        arguments.shards = old->shards;
    return arguments;
}

void keep_fields(struct target *target, const struct old_set *old) {
    bitsift_key note = {old->history.bytes, old->history.size};
    struct history history = {0};
    read_history(note, &history);
    if (history.field_count && target->info.keys == old->info.keys)
        target->backend->put_note(target, HISTORY_NOTE, note);
}

static bitsift_status collect_key(void *context, bitsift_key key) {
    struct records *records = context;
    reserve_records(records, records->count + 1);
    memcpy(room_in_key(records, key.size), key.data, key.size);
    extend_key(records, key.size);
    key = finish_key(records);
    keep_record(records, (bitsift_key){0}, key); /* no line holds it */
    return BITSIFT_OK;
}

/* The keys do not go the way of a list, as they may hold line ends or look like rules. */
static struct failure allow_all(struct target *target, struct records *records) {
    enum { AT_ONCE = 4096 }; /* so that no command holds a server up */
    struct answers answers = {.values = allocate_zeroed(records->count + 1)};
    if (records->count && !has_abilities(target->info.structure, BITSIFT_HAS_RATE))
        fail_at(&answers.failure, NULL, "a bitmap has no allowlist");
    while (answers.count < records->count && !has_failed(&answers.failure)) {
        struct question question = {.records = records,
                                    .count = smaller(records->count, answers.count + AT_ONCE)};
        target->backend->allow(target, &question, &answers);
    }
    free(answers.values);
    return answers.failure;
}

int keep_allowed_keys(struct target *target, const struct arguments *arguments) {
    struct records records = {0};
    reserve(&records.rewritten, 0);
    target->backend->recall(target->name, arguments, collect_key, &records);
    struct failure failure = allow_all(target, &records);
    if (has_failed(&failure)) {
        say("%s: %s", target->name, failure.message);
        say("%s: the keys that you allowed do not all fit the new set; take them off with 'bitsift "
            "allow --remove', or give others with --allow",
            target->name);
    }
    free_records(&records);
    return failure.exit_status;
}

void say_what_was_lost(const char *name, const struct old_set *old) {
    if (!old->damage)
        return;
    say("%s: replaced without %s, as %s", name,
        is_described(old) ? "a part of its allowlist"
                          : "its key kind, its other options or its allowlist",
        old->damage);
}
