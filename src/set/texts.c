/* Adding and looking up in a set that compares texts. */
#include "set/texts.h"

#include <math.h>

/* Texts are taken in groups of about this size, whose features stay in the cache. */
enum { GROUP_BYTES = 32 << 10, GROUP_TEXTS = 256 };

static size_t first_feature_of(const bitsift_features *features, size_t text) {
    return text < features->texts.count ? features->texts.each[text].first_feature
                                        : features->hashes.count;
}

struct bs_feature_range bs_features_in(bitsift_text_range texts) {
    size_t first = first_feature_of(texts.features, texts.first);
    return (struct bs_feature_range){texts.features->hashes.each + first,
                                     texts.features->answers.each + first,
                                     first_feature_of(texts.features, texts.end) - first};
}

static struct bs_bundle bundle_at(const bitsift_set *set, struct bs_feature_range range,
                                  size_t at) {
    size_t count = bs_min(range.count - at, BS_BUNDLE_KEYS);
    return (struct bs_bundle){.kernel = set->kernel,
                              .keys = {BS_HASH_ITEMS, range.hashes + at, count}};
}

static bitsift_status test_features(const bitsift_set *set, struct bs_feature_range range) {
    for (size_t at = 0; at < range.count; at += BS_BUNDLE_KEYS) {
        struct bs_bundle bundle = bundle_at(set, range, at);
        BS_TRY(set->structure->test(set->contents, &bundle, range.is_absent + at));
    }
    for (size_t i = 0; i < range.count; i++)
        range.is_absent[i] ^= 1;
    return BITSIFT_OK;
}

/* ---- How far a run can be trusted ---- */

struct bs_filling bs_filling_of(const bitsift_set *set) {
    struct bs_filling filling = {.structure = set->structure};
    set->structure->describe(set->contents, &filling.info);
    return filling;
}

/* Counts are rounded up by a little, so that many texts share one rate. */
static uint64_t rounded_count(uint64_t count) {
    return count | ((UINT64_C(1) << (bs_highest_bit(count | 256) - 5)) - 1);
}

static double run_rate_of(const bitsift_features *features, struct bs_filling filling) {
    if (!bs_is_compact(&features->comparison) || filling.info.stages > 1 ||
        filling.info.is_count_estimated)
        return BS_COMPACT_RATE;
    filling.info.count = rounded_count(filling.info.count);
    return fmin(filling.structure->bound_rate(&filling.info), BS_COMPACT_RATE);
}

/* Each is judged by the count just after it, so no verdict depends on how texts are batched. */
void bs_judge_texts(bitsift_text_range texts, struct bs_filling filling, uint8_t *is_new) {
    const bool is_compact = bs_is_compact(&texts.features->comparison);
    double run_rate = run_rate_of(texts.features, filling);
    for (size_t i = texts.end; i-- > texts.first;) {
        is_new[i - texts.first] = bs_judge_as_new(texts.features, i, run_rate);
        if (!is_compact || i == texts.first)
            continue;
        struct bs_feature_range own =
            bs_features_in((bitsift_text_range){texts.features, i, i + 1});
        uint64_t later_count = rounded_count(filling.info.count);
        filling.info.count -= bs_kernel()->count_bytes(own.is_absent, own.count, 1);
        if (rounded_count(filling.info.count) != later_count)
            run_rate = run_rate_of(texts.features, filling);
    }
}

/* ---- Adding ---- */

static bitsift_status add_features(bitsift_set *set, struct bs_feature_range range, size_t *done) {
    bitsift_status status = BITSIFT_OK;
    for (*done = 0; *done < range.count && status == BITSIFT_OK;) {
        struct bs_bundle bundle = bundle_at(set, range, *done);
        size_t added = 0;
        status = set->structure->add(set->contents, &bundle, range.is_absent + *done, &added);
        *done += added;
    }
    return status;
}

static bool has_room(const bitsift_set *set, uint64_t features) {
    return set->options.flags & BITSIFT_OVERFILL || bitsift_room(set, features) == features;
}

/* A part of a text that is refused would make that text a repeat at the next try. So a set that
 * is nearly full takes a text whole or not at all. Nothing foretells a lack of memory, but one band
 * is enough to find a text, which then counts as added. */
static bitsift_status add_one_text(bitsift_set *set, struct bs_feature_range range) {
    if (!has_room(set, range.count)) {
        BS_TRY(test_features(set, range));
        if (!has_room(set, set->kernel->count_bytes(range.is_absent, range.count, 1)))
            return BITSIFT_ERROR_FULL;
    }
    size_t done;
    bitsift_status status = add_features(set, range, &done);
    if (status == BITSIFT_OK || !set->comparison.bands || !memchr(range.is_absent, 1, done))
        return status;
    return test_features(set, (struct bs_feature_range){range.hashes + done, range.is_absent + done,
                                                        range.count - done});
}

static bitsift_status add_one_by_one(bitsift_set *set, bitsift_text_range texts, uint8_t *is_new,
                                     size_t *done) {
    for (size_t i = texts.first; i < texts.end; i++, ++*done) {
        bitsift_text_range one = {texts.features, i, i + 1};
        BS_TRY(add_one_text(set, bs_features_in(one)));
        bs_judge_texts(one, bs_filling_of(set), is_new + *done);
    }
    return BITSIFT_OK;
}

/* All at once is faster, but is only for a set that is sure not to grow. */
static bitsift_status add_and_judge(bitsift_set *set, bitsift_text_range texts, uint8_t *is_new,
                                    size_t *done) {
    struct bs_feature_range all = bs_features_in(texts);
    bitsift_info before = bs_filling_of(set).info;
    if (set->structure->ageing || before.is_count_estimated ||
        before.count + all.count > before.capacity)
        return add_one_by_one(set, texts, is_new, done);
    size_t added;
    BS_TRY(add_features(set, all, &added));
    bs_judge_texts(texts, bs_filling_of(set), is_new);
    *done = texts.end - texts.first;
    return BITSIFT_OK;
}

static void count_short_texts(bitsift_set *set, const bitsift_features *features, size_t first,
                              size_t count) {
    if (set->comparison.bands)
        return;
    uint64_t short_texts = 0;
    for (size_t i = first; i < first + count; i++)
        short_texts += features->texts.each[i].is_short;
    if (short_texts)
        set->short_texts += short_texts;
}

uint64_t bitsift_short_texts(const bitsift_set *set) {
    return set->short_texts;
}

bitsift_status bitsift_add_features(bitsift_set *set, bitsift_text_range texts, uint8_t *is_new,
                                    size_t *done) {
    struct bs_access access;
    *done = 0;
    bitsift_status status = bs_begin_write(set, &access);
    if (status == BITSIFT_OK)
        status = add_and_judge(set, texts, is_new, done);
    count_short_texts(set, texts.features, texts.first, *done);
    return bs_end(&access, status);
}

/* ---- Texts as keys ---- */

struct bs_comparison bs_comparison_of(const bitsift_set *set) {
    struct bs_comparison comparison = set->comparison;
    if (comparison.ngram && set->options.overlap != 0)
        comparison.overlap = set->options.overlap;
    return comparison;
}

static void begin_features(const bitsift_set *set, bitsift_features *features) {
    struct bs_comparison comparison = bs_comparison_of(set);
    memset(features, 0, sizeof *features);
    bs_begin_features(features, &set->allocator, &comparison, set->options.seed);
}

/* The next group, from `first` on. An integer's text lasts only until the next, so it is alone. */
static bitsift_status take_group(bitsift_features *features, struct bs_keys keys, size_t first,
                                 char digits[BS_INTEGER_CHARS]) {
    bs_forget_texts(features);
    if (keys.type == BS_INT_ITEMS) {
        struct bs_integer integer = {.value = ((const int64_t *)keys.items)[first]};
        return bs_take_text(features, bs_format_integer(integer, digits));
    }
    const bitsift_key *texts = keys.items;
    size_t end = bs_min(keys.count, first + GROUP_TEXTS);
    for (size_t i = first, bytes = 0; i < end && bytes < GROUP_BYTES; bytes += texts[i++].size)
        BS_TRY(bs_take_text(features, texts[i]));
    return BITSIFT_OK;
}

static bitsift_text_range all_texts(bitsift_features *features) {
    return (bitsift_text_range){features, 0, features->texts.count};
}

bitsift_status bs_add_texts(bitsift_set *set, struct bs_keys keys, uint8_t *is_new, size_t *done) {
    bitsift_features features;
    char digits[BS_INTEGER_CHARS];
    begin_features(set, &features);
    bitsift_status status = BITSIFT_OK;
    while (*done < keys.count && status == BITSIFT_OK) {
        size_t added = 0;
        status = take_group(&features, keys, *done, digits);
        if (status == BITSIFT_OK)
            status = bitsift_add_features(set, all_texts(&features), is_new + *done, &added);
        *done += added;
    }
    bs_release_features(&features);
    return status;
}

static bitsift_status find_texts(const bitsift_set *set, bitsift_features *features,
                                 struct bs_keys keys, uint8_t *found) {
    char digits[BS_INTEGER_CHARS];
    double run_rate = run_rate_of(features, bs_filling_of(set));
    for (size_t at = 0; at < keys.count; at += features->texts.count) {
        BS_TRY(take_group(features, keys, at, digits));
        BS_TRY(test_features(set, bs_features_in(all_texts(features))));
        for (size_t i = 0; i < features->texts.count; i++)
            found[at + i] = bs_judge_as_found(features, i, run_rate);
    }
    return BITSIFT_OK;
}

bitsift_status bs_find_texts(const bitsift_set *set, struct bs_keys keys, uint8_t *found) {
    bitsift_features features;
    begin_features(set, &features);
    bitsift_status status = find_texts(set, &features, keys, found);
    bs_release_features(&features);
    return status;
}

bitsift_status bs_explain_text(const bitsift_set *set, struct bs_keys text, bitsift_cause *cause,
                               char *entry, size_t *entry_size) {
    bitsift_features features;
    uint8_t found = 0;
    begin_features(set, &features);
    bitsift_status status = find_texts(set, &features, text, &found);
    if (found)
        *cause = set->comparison.bands ? BITSIFT_BY_SIMILARITY : BITSIFT_BY_WORDS;
    if (found && !set->comparison.bands)
        *entry_size = bs_write_matches(&features, entry);
    bs_release_features(&features);
    return status < 0 ? status : found;
}

static size_t write_rest(bitsift_key text, bitsift_text_facts facts, char *rest) {
    const char *at = text.data, *end = at + text.size;
    size_t size = 0;
    for (size_t i = 0; i <= facts.cut_count; i++) {
        bitsift_key cut = i < facts.cut_count ? facts.cuts[i] : (bitsift_key){end, 0};
        size_t kept = (size_t)((const char *)cut.data - at);
        if (kept)
            memcpy(rest + size, at, kept);
        size += kept;
        at += kept + cut.size;
    }
    return size;
}

bitsift_status bitsift_cut_repeats(bitsift_set *set, const void *text, size_t size, void *rest,
                                   size_t *rest_size) {
    *rest_size = 0;
    if (!(set->comparison.flags & BITSIFT_PARAGRAPHS))
        return BITSIFT_ERROR_UNSUPPORTED;
    bitsift_features features;
    uint8_t is_new = 0;
    size_t done;
    begin_features(set, &features);
    bitsift_status status = bs_take_text(&features, (bitsift_key){text, size});
    if (status == BITSIFT_OK)
        status = bitsift_add_features(set, all_texts(&features), &is_new, &done);
    if (status == BITSIFT_OK)
        *rest_size =
            write_rest(features.texts.each->text, bitsift_facts_of_text(&features, 0), rest);
    bs_release_features(&features);
    return status < 0 ? status : is_new;
}
