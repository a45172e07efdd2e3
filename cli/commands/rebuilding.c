/* A rebuild keeps all that was chosen for the old set, since a set that has lost its key kind or
 * its window goes on working, with wrong answers. It does not keep what came from the old lists: a
 * size that was guessed, their exceptions, and the list of finished shards. */
#include "commands/rebuilding.h"

#include "common/abilities.h"
#include "records/comments.h"
#include "records/history.h"

static bool rules_out(const struct job *job, enum option_id id) {
    return job->given & option_specs[id].excludes;
}

static bool asks_for_window(const bitsift_options *options) {
    return options->window || options->window_keys;
}

static void keep_structure(struct job *job, const bitsift_info *old) {
    bitsift_options *options = &job->set;
    if (GIVEN(job, LAYOUT) || GIVEN(job, BITMAP) || asks_for_window(options))
        return;
    if (has_abilities(old->structure, BITSIFT_FORGETS) && !rules_out(job, OPT_WINDOW)) {
        options->window = old->window;
        options->window_keys = old->window_keys;
    }
    bool has_other_keys = GIVEN(job, KEYS) && options->keys != old->keys;
    bool stays_bitmap = !has_abilities(old->structure, BITSIFT_HAS_RATE) && !has_other_keys &&
                        !rules_out(job, OPT_BITMAP) && !GIVEN(job, SHARDS);
    /* One from Guava that has grown is no longer Guava's, and a new classic one could not grow. */
    bool has_outgrown_guava =
        has_abilities(old->structure, BITSIFT_MATCHES_GUAVA) && old->stages > 1;
    if (stays_bitmap || (has_abilities(old->structure, BITSIFT_IS_LAYOUT) && !has_outgrown_guava))
        options->structure = old->structure;
}

/* The rules belong to the kind, and go with it. */
static void keep_keys(struct job *job, const bitsift_info *old) {
    bitsift_options *options = &job->set;
    bool has_integer_funnel = options->funnel >= BITSIFT_FUNNEL_INT;
    bool has_other_funnel =
        GIVEN(job, FUNNEL) && has_integer_funnel != (old->keys == BITSIFT_KEYS_INT);
    if (GIVEN(job, BITMAP) || has_other_funnel || (GIVEN(job, KEYS) && options->keys != old->keys))
        return;
    options->keys = old->keys;
    options->flags |= old->flags & BITSIFT_IGNORE_CASE;
    if (!GIVEN(job, URL_RULE))
        options->flags |= old->flags & BITSIFT_URL_RULES;
    if (!GIVEN(job, FUNNEL) && has_abilities(options->structure, BITSIFT_MATCHES_GUAVA))
        options->funnel = old->funnel;
}

static void keep_comparison(struct job *job, const bitsift_info *old) {
    bitsift_options *options = &job->set;
    if (options->keys != BITSIFT_KEYS_TEXT || GIVEN(job, BITMAP))
        return;
    if (!(job->given & TEXT_OPTIONS)) {
        options->flags |= old->flags & (BITSIFT_NEAR | BITSIFT_PARAGRAPHS);
        options->ngram = old->ngram;
    }
    if (options->flags & BITSIFT_NEAR && !GIVEN(job, SIMILARITY))
        options->similarity = old->similarity;
    if (options->ngram && !GIVEN(job, OVERLAP))
        options->overlap = old->overlap;
}

static void keep_size(struct job *job, const bitsift_info *old) {
    bitsift_options *options = &job->set;
    /* Any two of these decide the third. */
    bool gives_rate = GIVEN(job, ERROR_RATE) || (GIVEN(job, CAPACITY) && GIVEN(job, MEMORY));
    if (!gives_rate && old->unchosen_rate == 0)
        options->error_rate = old->error_rate;
    if (!GIVEN(job, MEMORY))
        options->max_bytes = old->max_bytes;
    /* A capacity that the set has outgrown is one of the reasons to rebuild it. */
    bool has_fitting_capacity =
        !(old->flags & BITSIFT_CAPACITY_GUESS) && old->stages == 1 && !old->window_keys;
    bool gives_size = GIVEN(job, CAPACITY) || GIVEN(job, MEMORY) || options->window_keys;
    if (has_fitting_capacity && !gives_size && !(old->max_bytes && gives_rate))
        options->capacity = old->initial_capacity;
    if (has_abilities(old->structure, BITSIFT_ADDS_STAGES))
        options->flags |= old->flags & BITSIFT_NO_GROW;
}

struct job with_old_options(const struct job *given, const struct old_set *old) {
    struct job job = *given;
    bitsift_options *options = &job.set;
    const bitsift_info *info = &old->info;
    if (is_described(old)) {
        keep_structure(&job, info);
        keep_keys(&job, info);
        keep_comparison(&job, info);
    }
    if (!has_abilities(options->structure, BITSIFT_HAS_RATE) || GIVEN(given, BITS))
        return job;
    if (is_described(old) && has_abilities(info->structure, BITSIFT_HAS_RATE))
        keep_size(&job, info);
    if (asks_for_window(options))
        options->flags |= info->flags & BITSIFT_REFRESH;
    if (!GIVEN(given, SEED) && info->seed != BITSIFT_AUTO_SEED &&
        has_abilities(options->structure, BITSIFT_HAS_SEED))
        options->seed = info->seed;
    if (!GIVEN(given, SHARDS) && !is_blocklist_kind(options->keys))
        job.shards = old->shards;
    return job;
}

void keep_fields(struct target *target, const struct old_set *old) {
    bitsift_key note = {old->history.bytes, old->history.size};
    struct history history = {0};
    read_history(note, &history);
    if (history.field_count && target->info.keys == old->info.keys)
        target->backend->put_note(target, HISTORY_NOTE, note);
}

void say_what_was_lost(const char *name, const struct old_set *old) {
    if (!old->damage)
        return;
    say("%s: replaced without %s, as %s", name,
        is_described(old) ? "a part of its allowlist"
                          : "its key kind, its other options or its allowlist",
        old->damage);
}
