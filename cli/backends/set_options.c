#include "backends/set_options.h"

#include <string.h>

static void check_options(const bitsift_options *options) {
    bool is_classic = options->structure == BITSIFT_CLASSIC;
    bool has_size = options->capacity || options->max_bytes || options->bits;
    if (options->structure == BITSIFT_BITMAP && options->keys && options->keys != BITSIFT_KEYS_INT)
        die("--bitmap holds only integers, so it cannot be used with --keys %s",
            bitsift_key_kind_name(options->keys));
    if (!is_classic && (options->bits || options->funnel))
        die("%s needs --layout classic", options->bits ? "--bits" : "--funnel");
    if (is_classic && options->seed)
        die("--layout classic takes no --seed, as Guava has none");
    if (options->bits && options->capacity && options->error_rate != 0)
        die("with --bits and --hashes, give -n or -p but not both: either decides the other");
    if (!has_size && (is_classic || options->flags & BITSIFT_NO_GROW))
        die("%s needs a size: give -n or -m", is_classic ? "--layout classic" : "--no-grow");
}

/* Plans again without the cap, to tell the user how much the set would need. */
static _Noreturn void refuse_size(const bitsift_options *options) {
    bitsift_options uncapped = *options;
    bitsift_info plan = BITSIFT_INFO_INIT;
    uncapped.max_bytes = 0;
    if (!options->capacity && !options->bits)
        uncapped.capacity = 1;
    if (options->error_rate == 0 && options->capacity && !options->bits)
        uncapped.error_rate = 0.5;
    if (bitsift_plan(&uncapped, &plan) < 0)
        die("%s asks for more than the limit of %s for a set; lower it, or raise -p",
            options->bits ? "--bits" : "--capacity (-n)", size_phrase(BITSIFT_MAX_BYTES).text);
    if (!options->capacity && !options->bits)
        die("--memory %s is too little even for one key, which needs about %s; raise -m",
            size_phrase(options->max_bytes).text, size_phrase(plan.bytes).text);
    if (options->error_rate == 0 && !options->bits)
        die("%s keys need about %s even at a rate of %s, more than --memory %s; raise -m, or "
            "lower -n",
            count_phrase(plan.capacity).text, size_phrase(plan.bytes).text,
            rate_phrase(plan.error_rate).text, size_phrase(options->max_bytes).text);
    die("%s keys at a rate of %s need about %s, more than --memory %s; raise -m or -p, or lower -n",
        count_phrase(plan.capacity).text, rate_phrase(plan.error_rate).text,
        size_phrase(plan.bytes).text, size_phrase(options->max_bytes).text);
}

void refuse_funnel(void) {
    die("--keys and --funnel disagree: the int and long funnels go with --keys int");
}

bitsift_info plan_set(const bitsift_options *options) {
    bitsift_info plan = BITSIFT_INFO_INIT;
    check_options(options);
    bitsift_status status = bitsift_plan(options, &plan);
    if (status == BITSIFT_ERROR_TOO_LARGE)
        refuse_size(options);
    if (status == BITSIFT_ERROR_ARGUMENT)
        refuse_funnel();
    /* Two keys whose hashes agree modulo the size share all their bits, which puts a floor of about
     * keys / bits^2 under the rate. */
    double bits = (double)plan.bytes * 8;
    if (plan.structure == BITSIFT_CLASSIC &&
        (double)plan.capacity * 10 > plan.error_rate * bits * bits)
        warning("a classic filter this small misses a rate of %s, as it does in Guava; the blocked "
                "layout keeps it",
                rate_phrase(plan.error_rate).text);
    return plan;
}

static void require_agreement(bool agrees, const char *name, const char *option,
                              const char *saved) {
    if (!agrees)
        die("%s: %s contradicts the saved set, which has %s; leave the option out, or make a new "
            "set",
            name, option, saved);
}

/* The library turns seed 0 into the automatic one at a tight rate. So that one agrees with --seed
 * 0, and not with --seed random. */
static bool agrees_in_seed(const struct arguments *arguments, uint64_t saved) {
    bool is_default = saved == 0 || saved == BITSIFT_AUTO_SEED;
    if (arguments->has_random_seed)
        return !is_default;
    return arguments->set.seed ? arguments->set.seed == saved : is_default;
}

void check_agreement(const char *name, const struct arguments *arguments,
                     const bitsift_info *saved) {
    const bitsift_options *asked = &arguments->set;
    bool is_classic = saved->structure == BITSIFT_CLASSIC;
    const char *structure = saved->structure == BITSIFT_BITMAP ? "a bitmap"
                            : is_classic                       ? "the classic layout"
                                                               : "the blocked layout";
    if (GIVEN(arguments, BITMAP) || GIVEN(arguments, LAYOUT))
        require_agreement(asked->structure == saved->structure, name,
                          GIVEN(arguments, BITMAP) ? "--bitmap" : "--layout", structure);
    require_agreement(!GIVEN(arguments, KEYS) || asked->keys == saved->keys, name, "--keys",
                      bitsift_key_kind_name(saved->keys));
    require_agreement(!asked->capacity || asked->capacity == saved->initial_capacity, name,
                      "--capacity (-n)", count_phrase(saved->initial_capacity).text);
    /* Rates are compared as messages show them, since one that was worked out from -n and -m has
     * more digits than anyone types. */
    struct phrase rate = rate_phrase(saved->error_rate);
    require_agreement(asked->error_rate == 0 ||
                          !strcmp(rate_phrase(asked->error_rate).text, rate.text),
                      name, "--error-rate (-p)", rate.text);
    require_agreement(!asked->max_bytes || asked->max_bytes == saved->max_bytes, name,
                      "--memory (-m)",
                      saved->max_bytes ? size_phrase(saved->max_bytes).text : "no cap");
    require_agreement(!GIVEN(arguments, NO_GROW) || saved->flags & BITSIFT_NO_GROW, name,
                      "--no-grow", "growth");
    require_agreement(
        !GIVEN(arguments, SEED) || agrees_in_seed(arguments, saved->seed), name, "--seed",
        saved->seed == BITSIFT_AUTO_SEED ? "the automatic seed" : count_phrase(saved->seed).text);
    if (!asked->bits)
        return;
    require_agreement(is_classic, name, "--bits", structure);
    require_agreement((asked->bits - 1) / 64 + 1 == saved->bytes / 8, name, "--bits",
                      count_phrase(saved->bytes * 8).text);
    require_agreement(asked->hashes == saved->hashes, name, "--hashes",
                      count_phrase(saved->hashes).text);
}
