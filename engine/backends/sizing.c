#include "backends/sizing.h"

#include "backends/features.h"
#include "backends/set_options.h"
#include "common/abilities.h"
#include "common/memory.h"
#include "input/distinct.h"
#include "input/survey.h"

enum {
    LEAST_GUESS = 4096,
    /* The rest of a list may be all repeats, so its start claims no more than some 400 MB. */
    MOST_GUESS = 64000000,
    /* For input of unknown length. It makes 13 MB, which stay in the cache. A set that is saved
     * starts smaller, to keep its file small. */
    BLIND_GUESS = 1 << 21,
    LEAST_COMPACT_GUESS = 1 << 20,
};

#define MANY_KEYS UINT64_C(8000000000)
#define MEMORY_FOR_MANY_KEYS (MANY_KEYS * 6)

static bool may_guess(const bitsift_options *options, bool will_be_saved) {
    /* A window never shrinks below its first stage, and today's input may be a burst. */
    if (options->window_keys || (options->window && will_be_saved))
        return false;
    /* A saved set under -m takes the whole cap at once, as that holds the most keys. */
    if (options->max_bytes && will_be_saved)
        return false;
    return has_abilities(options->structure, BITSIFT_ADDS_STAGES) && !options->capacity &&
           !(options->flags & BITSIFT_NO_GROW);
}

/* A compact set is for a corpus, in which many runs repeat. If none do, one further stage holds the
 * rest. The least size keeps false positives from tipping the verdicts on a small one. */
static uint64_t guess_features(const bitsift_info *plan, const struct lists *lists) {
    uint64_t features = estimate_features(lists, plan);
    if (plan->flags & BITSIFT_COMPACT_RUNS)
        return larger(features / 5 * 3, LEAST_COMPACT_GUESS);
    return features ? larger(features + features / 8, LEAST_GUESS) : 0;
}

/* Returns 0 to leave the size to the library. */
static uint64_t guess_capacity(const bitsift_options *options, const struct lists *lists,
                               bool will_be_saved) {
    bitsift_info plan = plan_set(options);
    bool is_near = plan.flags & BITSIFT_NEAR;
    if (bitsift_compares_texts(&plan) && !is_near)
        return guess_features(&plan, lists);
    uint64_t keys = estimate_distinct_keys(lists, is_near ? estimate_long_records(lists)
                                                          : estimate_keys(lists));
    if (keys == 0)
        return will_be_saved || options->max_bytes || is_near ? 0 : BLIND_GUESS;
    if (keys > MOST_GUESS)
        return options->max_bytes ? 0 : MOST_GUESS;
    return keys < LEAST_GUESS ? LEAST_GUESS : keys;
}

static bitsift_options with_guess(bitsift_options options, const struct lists *lists,
                                  bool will_be_saved) {
    if (!may_guess(&options, will_be_saved))
        return options;
    bitsift_options guess = options;
    guess.capacity = guess_capacity(&options, lists, will_be_saved);
    if (guess.capacity == 0)
        return options;
    if (guess.error_rate == 0)
        guess.error_rate = BITSIFT_DEFAULT_ERROR_RATE;
    guess.flags |= BITSIFT_CAPACITY_GUESS;
    bitsift_info plan = BITSIFT_INFO_INIT;
    if (bitsift_plan(&guess, &plan) < 0)
        return options;
    /* Under a cap, most of it must be left for growth in case the guess is too low. */
    if (options.max_bytes && plan.bytes > options.max_bytes / 4)
        return options;
    /* A guess must not end a run that would fit, so it leaves most of the memory too. */
    uint64_t overshoot = plan.bytes / (bitsift_usable_memory() / 4 + 1) + 1;
    guess.capacity = larger(guess.capacity / overshoot, LEAST_GUESS);
    return guess;
}

bitsift_options options_to_dedup(bitsift_options options, const struct job *job) {
    if (options.window || options.window_keys || job->given & TEXT_OPTIONS)
        return options;
    /* Under a cap a Bloom filter holds the most keys, and only it can be overfilled. */
    if (options.max_bytes || GIVEN(job, OVERFILL) || GIVEN(job, BITMAP))
        return options;
    options.flags |= BITSIFT_FEW_DROPS;
    bitsift_options table = options;
    table.structure = BITSIFT_TABLE;
    bitsift_info bloom_plan = BITSIFT_INFO_INIT, table_plan = BITSIFT_INFO_INIT;
    if (GIVEN(job, LAYOUT) || bitsift_plan(&options, &bloom_plan) < 0 ||
        bitsift_plan(&table, &table_plan) < 0)
        return options;
    bool is_faster = table_plan.lines < bloom_plan.lines;
    bool fits =
        table_plan.bytes <= bloom_plan.bytes || table_plan.bytes <= bitsift_usable_memory() / 2;
    return is_faster && fits ? table : options;
}

/* With the fast hash a table stops growing at some billions of keys, where a Bloom filter goes on.
 * That must not end a run that has the input and the memory to get so far. */
static bool may_outgrow_fast_hash(const bitsift_options *options, const struct lists *lists) {
    if (options->structure != BITSIFT_TABLE || options->seed || options->keys == BITSIFT_KEYS_INT ||
        bitsift_usable_memory() <= MEMORY_FOR_MANY_KEYS)
        return false;
    uint64_t keys = estimate_keys(lists);
    return keys == 0 || keys > MANY_KEYS;
}

bitsift_options options_to_create(const struct job *job, const struct lists *lists,
                                  bool will_be_saved) {
    require_chosen_rate(&job->set);
    bitsift_options options = with_guess(job->set, lists, will_be_saved);
    if (will_be_saved)
        return options;
    options = options_to_dedup(options, job);
    if (may_outgrow_fast_hash(&options, lists))
        options.seed = BITSIFT_AUTO_SEED;
    return options;
}
