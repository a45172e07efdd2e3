#include "similar/comparison.h"

#include "kernels/kernels.h"

#include <math.h>

/* ---- Bands ---- */

/* The promises are 0.9 and 0.06, and these leave room for a measurement's noise. */
static const double least_caught = 0.92, most_caught_below = 0.055, distance_below = 0.3;

/* With fewer rows, the 32-bit minima of two long texts could agree by chance. */
enum { LEAST_ROWS = 5 };

double bitsift_chance_of_match(const bitsift_info *info, double similarity) {
    return 1 - pow(1 - pow(similarity, info->rows), info->bands);
}

static double bands_for(double similarity, unsigned rows) {
    return fmax(ceil(log(1 - least_caught) / log1p(-pow(similarity, rows))), 1);
}

/* Takes the fewest rows that keep both promises. More make the curve steeper, so they are added
 * while they cost no further pass of the kernel. */
static void choose_bands(struct bs_comparison *comparison) {
    const double similarity = comparison->similarity;
    bitsift_info choice = {.rows = LEAST_ROWS - 1};
    do {
        choice.rows++;
        choice.bands = (uint32_t)bands_for(similarity, choice.rows);
    } while (bitsift_chance_of_match(&choice, similarity - distance_below) > most_caught_below ||
             bands_for(similarity, choice.rows + 1) * (choice.rows + 1) <= BS_MINIMA_AT_ONCE);
    comparison->bands = choice.bands;
    comparison->rows = choice.rows;
}

/* ---- Rates ---- */

/* Where any one feature finds a text, this many share its rate. */
static double most_features(const struct bs_comparison *comparison) {
    if (comparison->bands)
        return comparison->bands;
    return comparison->ngram ? BITSIFT_RATED_WORDS
                             : (double)BITSIFT_RATED_WORDS / BITSIFT_LEAST_PARAGRAPH_WORDS;
}

static unsigned features_for(double rate) {
    unsigned count = 1;
    double chance = BS_COMPACT_RATE;
    for (; chance > rate; count++)
        chance *= BS_COMPACT_RATE;
    return count;
}

unsigned bs_least_features(const struct bs_comparison *comparison) {
    return bs_is_compact(comparison) ? features_for(comparison->error_rate) : 1;
}

unsigned bs_least_streak(const struct bs_comparison *comparison) {
    return bs_is_compact(comparison) ? features_for(comparison->error_rate / BITSIFT_RATED_WORDS)
                                     : 1;
}

double bs_rate_of_texts(const struct bs_comparison *comparison, double rate_of_features) {
    if (bs_is_compact(comparison))
        return pow(rate_of_features, bs_least_features(comparison));
    return fmin(rate_of_features * most_features(comparison), 0.999);
}

/* ---- Options ---- */

static bitsift_refusal refuse(bitsift_reason reason, const char *option, const char *text) {
    return (bitsift_refusal){reason, option, text};
}

static struct bs_comparison comparison_for(const bitsift_options *options) {
    struct bs_comparison comparison = {.error_rate = options->error_rate,
                                       .similarity = options->similarity,
                                       .overlap = options->overlap,
                                       .flags = options->flags & BS_COMPARISON_FLAGS,
                                       .ngram = (uint32_t)options->ngram};
    if (options->flags & BITSIFT_NEAR)
        choose_bands(&comparison);
    return comparison;
}

static bitsift_refusal check_values(const bitsift_options *options) {
    if (options->similarity != 0 && options->similarity < BITSIFT_LEAST_SIMILARITY)
        return refuse(BITSIFT_REFUSED_VALUE, "similarity", "must be from 0.5 to 1");
    if (options->ngram > BITSIFT_MAX_NGRAM)
        return refuse(BITSIFT_REFUSED_VALUE, "ngram", "must be at most 100");
    if (options->flags & BITSIFT_NEAR && (options->ngram || options->flags & BITSIFT_PARAGRAPHS))
        return refuse(BITSIFT_REFUSED_COMPARISON, "near",
                      "cannot go with runs of words or paragraphs; use one after the other");
    return (bitsift_refusal){0};
}

static bitsift_refusal check_structure(const bitsift_options *options) {
    bool is_near = options->flags & BITSIFT_NEAR;
    const char *option = is_near ? "near" : options->ngram ? "ngram" : "paragraphs";
    if (options->keys != BITSIFT_KEYS_TEXT)
        return refuse(BITSIFT_REFUSED_COMPARISON, option,
                      "compares the words of texts, so it takes no other key kind");
    if (options->structure == BITSIFT_WINDOW && !is_near)
        return refuse(BITSIFT_REFUSED_COMPARISON, option,
                      "cannot have a window, as the parts of a text would expire one by one");
    if (options->structure != BITSIFT_WINDOW && options->structure != BITSIFT_BLOCKED)
        return refuse(BITSIFT_REFUSED_COMPARISON, option,
                      "needs the blocked layout, as texts share the hashes that stand for them");
    return (bitsift_refusal){0};
}

static bitsift_refusal check_rate(const bitsift_options *options) {
    struct bs_comparison comparison = comparison_for(options);
    double least = options->structure == BITSIFT_WINDOW ? BITSIFT_MIN_WINDOW_ERROR_RATE
                                                        : BITSIFT_MIN_ERROR_RATE;
    if (options->error_rate == 0 || (options->error_rate >= BITSIFT_MIN_TEXT_ERROR_RATE &&
                                     options->error_rate / most_features(&comparison) >= least))
        return (bitsift_refusal){0};
    return refuse(BITSIFT_REFUSED_VALUE, "error_rate",
                  options->structure == BITSIFT_WINDOW
                      ? "is too low for near copies with a window; 1e-12 always works"
                      : "must be at least 1e-17 in a set that compares texts");
}

bitsift_refusal bs_settle_comparison(bitsift_options *options, bool is_new) {
    if (options->similarity != 0)
        options->flags |= BITSIFT_NEAR;
    bitsift_refusal refusal = check_values(options);
    if (refusal.reason || !is_new)
        return refusal;
    if (options->overlap != 0 && !options->ngram)
        return refuse(BITSIFT_REFUSED_COMPARISON, "overlap", "needs ngram");
    if (options->overlap != 0 || !options->ngram)
        options->flags &= ~(uint32_t)BITSIFT_COMPACT_RUNS;
    if (options->overlap >= BITSIFT_LEAST_COMPACT_OVERLAP)
        options->flags |= BITSIFT_COMPACT_RUNS;
    if (!bs_compares_texts(options))
        return refusal;
    options->flags &= ~(uint32_t)BITSIFT_IGNORE_CASE; /* words have no case anyway */
    if (options->flags & BITSIFT_NEAR && options->similarity == 0)
        options->similarity = BITSIFT_DEFAULT_SIMILARITY;
    refusal = check_structure(options);
    return refusal.reason ? refusal : check_rate(options);
}

struct bs_comparison bs_begin_comparison(bitsift_options *options) {
    if (!bs_compares_texts(options))
        return (struct bs_comparison){0};
    struct bs_comparison comparison = comparison_for(options);
    bool follows_from_size = options->capacity && options->max_bytes && !bs_is_compact(&comparison);
    if (comparison.error_rate == 0 && !follows_from_size)
        comparison.error_rate = BITSIFT_DEFAULT_ERROR_RATE;
    if (options->error_rate == 0 || options->flags & BITSIFT_PRESET_RATE)
        comparison.flags |= BITSIFT_PRESET_RATE;
    options->error_rate = bs_is_compact(&comparison)
                              ? BS_COMPACT_RATE
                              : comparison.error_rate / most_features(&comparison);
    if (comparison.bands) {
        options->capacity = bs_saturating_multiply(options->capacity, comparison.bands);
        options->window_keys = bs_saturating_multiply(options->window_keys, comparison.bands);
    }
    /* With seed 0 a filter may grow a stage that needs a second hash, which no feature has. */
    if (!options->seed)
        options->seed = BITSIFT_AUTO_SEED;
    return comparison;
}

void bs_finish_comparison(struct bs_comparison *comparison, const bitsift_options *options) {
    if (bs_compares_texts(options) && comparison->error_rate == 0)
        comparison->error_rate = bs_rate_of_texts(comparison, options->error_rate);
}

bool bs_is_sound_comparison(const struct bs_comparison *comparison,
                            const bitsift_options *options) {
    bool is_near = comparison->flags & BITSIFT_NEAR;
    bool has_right_bands = is_near ? comparison->bands && comparison->rows &&
                                         comparison->bands <= BS_MOST_MINIMA / comparison->rows
                                   : !comparison->bands && !comparison->rows;
    return bs_compares_texts(options) && !check_values(options).reason &&
           !check_structure(options).reason && options->seed && has_right_bands &&
           !(comparison->flags & ~(uint32_t)(BS_COMPARISON_FLAGS | BITSIFT_PRESET_RATE)) &&
           (comparison->ngram || !bs_is_compact(comparison)) &&
           comparison->error_rate >= BITSIFT_MIN_ERROR_RATE && comparison->error_rate < 1 &&
           comparison->similarity <= 1 && comparison->overlap >= 0 && comparison->overlap <= 1;
}

bool bs_give_same_features(const struct bs_comparison *one, const struct bs_comparison *other) {
    return !((one->flags ^ other->flags) & BS_COMPARISON_FLAGS) && one->ngram == other->ngram &&
           one->bands == other->bands && one->rows == other->rows &&
           bs_least_features(one) == bs_least_features(other);
}

/* ---- Info ---- */

void bs_describe_comparison(const struct bs_comparison *comparison, bitsift_info *info) {
    info->flags |= comparison->flags & BS_COMPARISON_FLAGS;
    info->error_rate = comparison->error_rate;
    info->similarity = comparison->similarity;
    info->overlap = comparison->overlap;
    info->ngram = comparison->ngram;
    info->bands = comparison->bands;
    info->rows = comparison->rows;
    if (comparison->ngram) {
        info->shortest_match = comparison->ngram + bs_least_streak(comparison) - 1;
        info->expected_drops = 0; /* nothing says how many texts the runs are from */
    }
    if (comparison->bands) {
        info->count = bs_divide_up(info->count, comparison->bands);
        info->capacity = bs_divide_up(info->capacity, comparison->bands);
        info->initial_capacity = bs_divide_up(info->initial_capacity, comparison->bands);
        info->window_keys /= comparison->bands;
    }
}

struct bs_comparison bs_comparison_in(const bitsift_info *info) {
    return (struct bs_comparison){.error_rate = info->error_rate,
                                  .similarity = info->similarity,
                                  .overlap = info->overlap,
                                  .flags = info->flags & BS_COMPARISON_FLAGS,
                                  .ngram = info->ngram,
                                  .bands = info->bands,
                                  .rows = info->rows};
}
