#include "backends/set_options.h"

#include "common/abilities.h"
#include "common/url_rules.h"

#include <stdio.h>
#include <string.h>

void refuse_funnel(void) {
    die("--keys and --funnel disagree: the int and long funnels go with --keys int");
}

/* The library finds the fault. This says it in terms of the tool's options, where it can. */
static _Noreturn void refuse_options(const bitsift_options *options) {
    bitsift_refusal refusal = bitsift_check_options(options);
    const char *layout = bitsift_structure_name(options->structure);
    switch (refusal.reason) {
    case BITSIFT_REFUSED_KEY_KIND:
        die("--%s holds only integers, so it cannot be used with --keys %s", layout,
            bitsift_key_kind_name(options->keys));
    case BITSIFT_REFUSED_FUNNEL:
        refuse_funnel();
    case BITSIFT_REFUSED_URL_RULE:
        die("--url-rule needs --keys url");
    case BITSIFT_REFUSED_CONFLICT:
        die("--url-rule drop-routes cannot be used with keep-routes or any-line");
    case BITSIFT_REFUSED_COMPARISON:
        if (strcmp(refusal.option, "overlap") == 0)
            die("--overlap needs --ngram");
        die("--%s %s", refusal.option, refusal.text);
    case BITSIFT_REFUSED_TWO_SIZES:
        die("with --bits and --hashes, give -n or -p but not both: either decides the other");
    case BITSIFT_REFUSED_NO_SIZE:
        if (has_abilities(options->structure, BITSIFT_ADDS_STAGES))
            die("--no-grow needs a size: give -n or -m");
        die("--layout %s needs a size: give -n or -m", layout);
    case BITSIFT_REFUSED_OPTION:
        if (strcmp(refusal.option, "bits") == 0 || strcmp(refusal.option, "funnel") == 0)
            die("--%s needs --layout classic", refusal.option);
        if (strcmp(refusal.option, "seed") == 0 &&
            has_abilities(options->structure, BITSIFT_MATCHES_GUAVA))
            die("--layout %s takes no --seed, as Guava has none", layout);
        if (strcmp(refusal.option, "refresh") == 0)
            die("--refresh needs --window or --window-keys");
        if (strcmp(refusal.option, "overfill") == 0)
            die("--layout %s takes no --overfill, as its slots run out", layout);
        break;
    case BITSIFT_REFUSED_VALUE:
        if (strcmp(refusal.option, "error_rate") == 0)
            die("--error-rate (-p) %s", refusal.text);
        break;
    default:
        break;
    }
    if (has_abilities(options->structure, BITSIFT_HAS_RATE))
        die("--layout %s: %s %s", layout, refusal.option, refusal.text);
    die("--%s: %s %s", layout, refusal.option, refusal.text);
}

/* A table needs a cap somewhat above its size, as it keeps a share for repeated keys. */
static uint64_t sufficient_cap(bitsift_options options, uint64_t bytes) {
    bitsift_info plan = BITSIFT_INFO_INIT;
    options.max_bytes = bytes;
    while (bitsift_plan(&options, &plan) == BITSIFT_ERROR_TOO_LARGE)
        options.max_bytes += options.max_bytes / 100 + 1;
    return options.max_bytes;
}

static const char *sizing_option(const bitsift_options *options) {
    if (options->bits)
        return "--bits";
    return options->capacity ? "--capacity (-n)" : "--window-keys";
}

/* Plans again without the cap, to tell the user how much the set would need. */
static _Noreturn void refuse_size(const bitsift_options *options) {
    bitsift_options uncapped = *options;
    bitsift_info plan = BITSIFT_INFO_INIT;
    uncapped.max_bytes = 0;
    bool has_size = options->capacity || options->window_keys || options->bits;
    if (!has_size)
        uncapped.capacity = 1;
    if (options->error_rate == 0 && has_size && !options->bits)
        uncapped.error_rate = 0.5;
    if (!options->max_bytes || bitsift_plan(&uncapped, &plan) < 0)
        die("%s asks for more than the limit of %s for a set; lower it, or raise -p",
            sizing_option(options), size_phrase(BITSIFT_MAX_BYTES).text);
    struct phrase needed = size_phrase(sufficient_cap(uncapped, plan.bytes));
    if (!has_size)
        die("--memory %s is too little even for one key, which needs about %s; raise -m",
            size_phrase(options->max_bytes).text, needed.text);
    const char *count_option = options->window_keys && !options->capacity ? "--window-keys" : "-n";
    if (options->error_rate == 0 && !options->bits)
        die("%s keys need about %s even at a rate of %s, more than --memory %s; raise -m, or "
            "lower %s",
            count_phrase(plan.initial_capacity).text, needed.text,
            rate_phrase(plan.error_rate).text, size_phrase(options->max_bytes).text, count_option);
    die("%s keys at a rate of %s need about %s, more than --memory %s; raise -m or -p, or lower %s",
        count_phrase(plan.initial_capacity).text, rate_phrase(plan.error_rate).text, needed.text,
        size_phrase(options->max_bytes).text, count_option);
}

bitsift_info plan_set(const bitsift_options *options) {
    bitsift_info plan = BITSIFT_INFO_INIT;
    bitsift_status status = bitsift_plan(options, &plan);
    if (status == BITSIFT_ERROR_TOO_LARGE)
        refuse_size(options);
    if (status == BITSIFT_ERROR_ARGUMENT)
        refuse_options(options);
    return plan;
}

bitsift_info describe_keys(const bitsift_options *given) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.keys = given->keys;
    options.flags = given->flags;
    return plan_set(&options);
}

void require_chosen_rate(const bitsift_options *options) {
    bitsift_info plan = plan_set(options);
    if (plan.unchosen_rate == 0)
        return;
    struct phrase rate = rate_phrase(plan.unchosen_rate);
    die("%s gives an error rate of %s, at which about %s of %s distinct keys are taken for "
        "repeats; raise %s, or%s accept it with -p %s",
        options->bits ? "--bits" : "--memory (-m)", rate.text,
        mean_phrase(plan.expected_drops).text, count_phrase(plan.capacity).text,
        options->bits ? "--bits and --hashes" : "-m",
        options->bits && options->capacity ? " leave out -n and" : "", rate.text);
}

static struct phrase window_phrase(const bitsift_info *saved) {
    struct phrase window = {"no window"};
    if (saved->window)
        snprintf(window.text, sizeof window.text, "a window of %.32s",
                 age_phrase(saved->window).text);
    if (saved->window_keys)
        snprintf(window.text, sizeof window.text, "a window of %.32s keys",
                 count_phrase(saved->window_keys).text);
    return window;
}

struct phrase comparison_phrase(const bitsift_info *info) {
    struct phrase phrase = {"whole keys"};
    if (info->flags & BITSIFT_NEAR)
        snprintf(phrase.text, sizeof phrase.text, "near copies at a similarity of %g",
                 info->similarity);
    else if (info->ngram)
        snprintf(phrase.text, sizeof phrase.text, "runs of %.32s%s",
                 counted(info->ngram, "word").text,
                 info->flags & BITSIFT_PARAGRAPHS ? " in each paragraph" : "");
    else if (info->flags & BITSIFT_PARAGRAPHS)
        snprintf(phrase.text, sizeof phrase.text, "paragraphs");
    return phrase;
}

static uint32_t asks_of(const struct job *job) {
    return (GIVEN(job, BITMAP) || GIVEN(job, LAYOUT) ? BITSIFT_ASKS_STRUCTURE : 0) |
           (GIVEN(job, KEYS) ? BITSIFT_ASKS_KEYS : 0) | (GIVEN(job, SEED) ? BITSIFT_ASKS_SEED : 0) |
           (job->has_random_seed ? BITSIFT_ASKS_RANDOM_SEED : 0);
}

/* The library finds the fault. This says it in terms of the tool's options. */
void check_agreement(const char *name, const struct job *job, const bitsift_info *saved) {
    const char *fault = bitsift_find_contradiction(&job->set, asks_of(job), saved);
    if (!fault)
        return;
    const char *structure = bitsift_words_for(saved->structure)->trait;
    struct phrase window = window_phrase(saved), capacity = count_phrase(saved->initial_capacity),
                  rate = rate_phrase(saved->error_rate), cap = size_phrase(saved->max_bytes),
                  seed = count_phrase(saved->seed), bits = count_phrase(saved->bytes * 8),
                  hashes = count_phrase(saved->hashes), rules = url_rules_phrase(saved->flags),
                  comparison = comparison_phrase(saved);
    bool has_bits = has_abilities(saved->structure, BITSIFT_MATCHES_GUAVA);
    const struct wording {
        const char *fault, *option, *saved;
    } wordings[] = {
        {"structure", GIVEN(job, BITMAP) ? "--bitmap" : "--layout", structure},
        {"overfill", "--overfill", structure},
        {"window", "--window", window.text},
        {"window_keys", "--window-keys", window.text},
        {"refresh", "--refresh",
         has_abilities(saved->structure, BITSIFT_FORGETS) ? "a window without it" : window.text},
        {"keys", "--keys", bitsift_key_kind_name(saved->keys)},
        {"ignore_case", "--ignore-case", "keys that differ by case"},
        {"near", "--near", comparison.text},
        {"similarity", "--similarity", comparison.text},
        {"paragraphs", "--paragraphs", comparison.text},
        {"ngram", "--ngram", comparison.text},
        {"overlap", "--overlap",
         saved->ngram ? "runs that are kept too loosely for one below 0.5" : comparison.text},
        {"grow", "--no-grow", "growth"},
        {"capacity", "--capacity (-n)", capacity.text},
        {"error_rate", "--error-rate (-p)", rate.text},
        {"max_bytes", "--memory (-m)", saved->max_bytes ? cap.text : "no cap"},
        {"seed", "--seed", saved->seed == BITSIFT_AUTO_SEED ? "the automatic seed" : seed.text},
        {"bits", "--bits", has_bits ? bits.text : structure},
        {"hashes", "--hashes", hashes.text},
        /* Each URL rule is an option of its own to the library. */
        {NULL, "--url-rule", saved->flags & BITSIFT_URL_RULES ? rules.text : "none"},
    };
    const struct wording *wording = wordings;
    while (wording->fault && strcmp(wording->fault, fault) != 0)
        wording++;
    die("%s: %s contradicts the saved set, which has %s; leave the option out, or make a new set",
        name, wording->option, wording->saved);
}
