/* The one rule for whether a saved set suits the options that its user asks for. */
#include "base/arithmetic.h"
#include "bitsift_features.h"
#include "bitsift_front_ends.h"

#include <stdio.h>
#include <string.h>

struct shown_rate {
    char text[32];
};

static struct shown_rate as_shown(double rate) {
    struct shown_rate shown;
    if (rate >= 1e-4)
        (void)snprintf(shown.text, sizeof shown.text, "%.4g%%", rate * 100);
    else
        (void)snprintf(shown.text, sizeof shown.text, "%.3g", rate);
    return shown;
}

/* Rates are compared as messages show them, since one that was worked out may have more digits than
 * anyone types. */
static bool is_same_rate(double one, double other) {
    return strcmp(as_shown(one).text, as_shown(other).text) == 0;
}

static bool accepts_unchosen(double error_rate, double unchosen) {
    return unchosen != 0 && (error_rate > unchosen || is_same_rate(error_rate, unchosen));
}

/* Either struct may be from an earlier release, and so be shorter. */
static void copy_known_fields(void *zeroed, size_t size, const void *given) {
    memcpy(zeroed, given, bs_min(size, *(const size_t *)given));
}

bool bitsift_accepts_rate(double error_rate, const bitsift_info *given) {
    bitsift_info saved = {0};
    copy_known_fields(&saved, sizeof saved, given);
    return accepts_unchosen(error_rate, saved.unchosen_rate);
}

static bool differs(uint64_t asked, uint64_t saved) {
    return asked && asked != saved;
}

static const char *missing_flag(const bitsift_options *asked, const bitsift_info *saved) {
    uint32_t missing =
        asked->flags & ~saved->flags &
        (BITSIFT_KEY_FLAGS | BITSIFT_NO_GROW | BITSIFT_REFRESH | BITSIFT_NEAR | BITSIFT_PARAGRAPHS);
    if (bitsift_compares_texts(saved))
        missing &= ~(uint32_t)BITSIFT_IGNORE_CASE;
    for (size_t i = 0; bitsift_option_field(i); i++)
        if (bitsift_option_field(i)->flag & missing)
            return bitsift_option_field(i)->name;
    return NULL;
}

/* Any overlap suits a set of runs, unless that keeps them too loosely to tell so small a share. */
static const char *contradiction_in_comparison(const bitsift_options *asked,
                                               const bitsift_info *saved) {
    if (asked->similarity != 0 && asked->similarity != saved->similarity)
        return "similarity";
    if (differs(asked->ngram, saved->ngram))
        return "ngram";
    bool is_too_low =
        saved->flags & BITSIFT_COMPACT_RUNS && asked->overlap < BITSIFT_LEAST_COMPACT_OVERLAP;
    return asked->overlap != 0 && (!saved->ngram || is_too_low) ? "overlap" : NULL;
}

static const char *contradiction_in_kind(const bitsift_options *asked, uint32_t asks,
                                         const bitsift_info *saved) {
    if (asks & BITSIFT_ASKS_STRUCTURE && asked->structure != saved->structure)
        return "structure";
    uint32_t abilities = bitsift_abilities(saved->structure);
    if (asked->flags & BITSIFT_OVERFILL && abilities & BITSIFT_HAS_RATE &&
        !(abilities & BITSIFT_OVERFILLS))
        return "overfill";
    if (differs(asked->window, saved->window))
        return "window";
    if (differs(asked->window_keys, saved->window_keys))
        return "window_keys";
    if (asks & BITSIFT_ASKS_KEYS && asked->keys != saved->keys)
        return "keys";
    return missing_flag(asked, saved);
}

/* Seed 0 becomes the automatic one at a tight rate, so those two are both the default. */
static bool agrees_in_seed(uint64_t asked, uint32_t asks, uint64_t saved) {
    bool is_default = saved == 0 || saved == BITSIFT_AUTO_SEED;
    if (asks & BITSIFT_ASKS_RANDOM_SEED)
        return !is_default;
    return !(asks & BITSIFT_ASKS_SEED) || (asked ? asked == saved : is_default);
}

static const char *contradiction_in_size(const bitsift_options *asked, const bitsift_info *saved) {
    if (differs(asked->capacity, saved->initial_capacity))
        return "capacity";
    if (asked->error_rate != 0 && !is_same_rate(asked->error_rate, saved->error_rate) &&
        !accepts_unchosen(asked->error_rate, saved->unchosen_rate))
        return "error_rate";
    if (differs(asked->max_bytes, saved->max_bytes))
        return "max_bytes";
    if (!asked->bits)
        return NULL;
    if (!(bitsift_abilities(saved->structure) & BITSIFT_MATCHES_GUAVA) ||
        (asked->bits - 1) / 64 + 1 != saved->bytes / 8)
        return "bits";
    return asked->hashes == saved->hashes ? NULL : "hashes";
}

const char *bitsift_find_contradiction(const bitsift_options *options, uint32_t asks,
                                       const bitsift_info *info) {
    bitsift_options asked = {0};
    bitsift_info saved = {0};
    if (options)
        copy_known_fields(&asked, sizeof asked, options);
    copy_known_fields(&saved, sizeof saved, info);
    const char *option = contradiction_in_kind(&asked, asks, &saved);
    if (!option)
        option = contradiction_in_comparison(&asked, &saved);
    if (!option)
        option = contradiction_in_size(&asked, &saved);
    return option || agrees_in_seed(asked.seed, asks, saved.seed) ? option : "seed";
}
