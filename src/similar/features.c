/* Each word is hashed once, and all else is made of those hashes. A run's hash is two polynomials
 * in them, which roll from one run to the next. Saved sets depend on every constant here. */
#include "similar/features.h"

#include "base/status.h"

/* The words' hashes are random already, so these can be small enough to need no multiplication. */
static const uint64_t run_factors[2] = {9, 5};
static const uint64_t whole_step = 0x9e3779b97f4a7c15;

static bool has_flag(const bitsift_features *features, uint32_t flag) {
    return features->comparison.flags & flag;
}

static size_t run_words(const bitsift_features *features) {
    return has_flag(features, BITSIFT_NEAR) ? BS_NEAR_RUN_WORDS : features->comparison.ngram;
}

static size_t count_runs(const bitsift_features *features, size_t words) {
    size_t length = run_words(features);
    return length && words >= length ? words - length + 1 : 0;
}

/* The kernel finds whole groups. */
static size_t count_minima(const bitsift_features *features) {
    size_t used = (size_t)features->comparison.bands * features->comparison.rows;
    return bs_divide_up(used, BS_MINIMA_AT_ONCE) * BS_MINIMA_AT_ONCE;
}

void bs_begin_features(bitsift_features *features, const bitsift_allocator *allocator,
                       const struct bs_comparison *comparison, uint64_t seed) {
    features->allocator = allocator;
    features->comparison = *comparison;
    features->seed = seed;
    features->least_features =
        comparison->bands ? comparison->bands : bs_least_features(comparison);
    for (size_t half = 0; half < 2; half++) {
        features->leaving_factors[half] = 1;
        for (size_t i = 1; i < run_words(features); i++)
            features->leaving_factors[half] *= run_factors[half];
    }
    for (size_t i = 0; i < count_minima(features); i++)
        features->factors[i] = (uint32_t)bs_salt_of(i);
    bs_forget_texts(features);
}

void bs_forget_texts(bitsift_features *features) {
    features->texts.count = features->passages.count = features->hashes.count = 0;
}

/* ---- A passage's features ---- */

static void hash_runs(const bitsift_features *features, const uint64_t *restrict words,
                      size_t count, bitsift_hash *restrict runs) {
    const size_t others = run_words(features) - 1;
    const bitsift_hash leaving = {features->leaving_factors[0], features->leaving_factors[1]};
    bitsift_hash sums = {0, 0};
    for (size_t i = 0; i < others; i++)
        sums = (bitsift_hash){sums.low * run_factors[0] + words[i],
                              sums.high * run_factors[1] + words[i]};
    for (size_t i = 0; i < count; i++) {
        runs[i] = (bitsift_hash){sums.low * run_factors[0] + words[i + others],
                                 sums.high * run_factors[1] + words[i + others]};
        sums = (bitsift_hash){runs[i].low - words[i] * leaving.low,
                              runs[i].high - words[i] * leaving.high};
    }
}

static void hash_bands(const bitsift_features *features, const uint64_t *words, size_t count,
                       bitsift_hash *bands) {
    enum { RUNS_AT_ONCE = 256 }; /* which stay in the nearest cache */
    const struct bs_kernel *kernel = bs_kernel();
    const size_t minimum_count = count_minima(features);
    uint32_t minima[BS_MOST_MINIMA];
    memset(minima, UINT8_MAX, minimum_count * sizeof *minima);
    for (size_t first = 0; first < count; first += RUNS_AT_ONCE) {
        bitsift_hash runs[RUNS_AT_ONCE];
        size_t some = bs_min(count - first, RUNS_AT_ONCE);
        hash_runs(features, words + first, some, runs);
        for (size_t at = 0; at < minimum_count; at += BS_MINIMA_AT_ONCE)
            kernel->find_minima(runs, some, features->factors + at, minima + at);
    }
    const size_t rows = features->comparison.rows;
    for (size_t band = 0; band < features->comparison.bands; band++)
        bands[band] = bs_hash_xxh3(minima + band * rows, rows * sizeof *minima, band);
}

/* Texts without words would all be alike, so their bytes stand for them. */
static void hash_whole(const bitsift_features *features, const struct bs_passage *passage,
                       size_t count, bitsift_hash *hashes) {
    const uint64_t *words = features->words.hashes.each + passage->first_word;
    bitsift_hash whole = passage->word_count
                             ? bs_hash_xxh3(words, passage->word_count * sizeof *words, 0)
                             : bs_hash_xxh3(passage->text.data, passage->text.size, features->seed);
    for (size_t i = 0; i < count; i++)
        hashes[i] = (bitsift_hash){whole.low + i * whole_step, whole.high};
}

size_t bs_count_distinct(const bitsift_hash *hashes, size_t count, size_t enough) {
    uint64_t met[BS_MOST_STREAK];
    size_t distinct = 0;
    for (size_t i = 0; i < count && distinct < enough; i++) {
        bool is_new = true;
        for (size_t k = 0; k < distinct; k++)
            is_new &= met[k] != hashes[i].low;
        met[distinct] = hashes[i].low;
        distinct += is_new;
    }
    return distinct;
}

/* A passage with too few distinct features for the rate gets more, which stand for all of it. */
static bitsift_status take_passage(bitsift_features *features, struct bs_passage passage) {
    const bitsift_allocator *allocator = features->allocator;
    const uint64_t *words = features->words.hashes.each + passage.first_word;
    size_t runs = count_runs(features, passage.word_count), lacking = features->least_features;
    bool is_near = has_flag(features, BITSIFT_NEAR);
    BS_TRY(BS_MAKE_ROOM(allocator, features->passages, 1));
    BS_TRY(BS_MAKE_ROOM(allocator, features->hashes, (is_near ? 0 : runs) + lacking));
    bitsift_hash *hashes = features->hashes.each + features->hashes.count;
    if (runs && is_near) {
        hash_bands(features, words, runs, hashes);
        passage.feature_count = lacking;
        lacking = 0;
    } else if (runs) {
        if (runs > UINT32_MAX / 2)
            return BITSIFT_ERROR_MEMORY;
        BS_TRY(BS_MAKE_ROOM(allocator, features->run_table, bs_run_table_size(runs)));
        hash_runs(features, words, runs, hashes);
        passage.feature_count = runs;
        lacking -= bs_count_distinct(hashes, runs, lacking);
    }
    if (lacking)
        hash_whole(features, &passage, lacking, hashes + passage.feature_count);
    passage.feature_count += lacking;
    passage.first_feature = features->hashes.count;
    features->hashes.count += passage.feature_count;
    features->passages.each[features->passages.count++] = passage;
    return BITSIFT_OK;
}

/* ---- A text's ---- */

/* Whether a line is long enough is as good as random, so they are picked without a branch. */
static bitsift_status take_paragraphs(bitsift_features *features) {
    const struct bs_words *words = &features->words;
    enum { AT_ONCE = 64 };
    for (size_t line = 0, first = 0; line < words->lines.count;) {
        struct bs_passage found[AT_ONCE];
        size_t count = 0;
        for (size_t end = bs_min(line + AT_ONCE, words->lines.count); line < end; line++) {
            size_t word_count = words->line_ends.each[line] - first;
            found[count] = (struct bs_passage){
                .text = words->lines.each[line], .first_word = first, .word_count = word_count};
            count += word_count >= BITSIFT_LEAST_PARAGRAPH_WORDS;
            first += word_count;
        }
        for (size_t i = 0; i < count; i++)
            BS_TRY(take_passage(features, found[i]));
    }
    return BITSIFT_OK;
}

bitsift_status bs_take_text(bitsift_features *features, bitsift_key bytes) {
    const bitsift_allocator *allocator = features->allocator;
    bytes.data = bytes.size ? bytes.data : "";
    struct bs_text text = {.text = bytes,
                           .first_passage = features->passages.count,
                           .first_feature = features->hashes.count};
    bool by_lines = has_flag(features, BITSIFT_PARAGRAPHS);
    BS_TRY(bs_find_words(allocator, bytes, features->seed, by_lines, &features->words));
    BS_TRY(take_paragraphs(features));
    size_t words = features->words.hashes.count;
    bool has_paragraphs = features->passages.count > text.first_passage;
    text.is_short = by_lines ? !has_paragraphs : !count_runs(features, words);
    /* Even where it always stays, a text that was added must be found. */
    if (!has_paragraphs)
        BS_TRY(take_passage(features, (struct bs_passage){.text = bytes, .word_count = words}));
    text.passage_count = features->passages.count - text.first_passage;
    text.feature_count = features->hashes.count - text.first_feature;
    BS_TRY(BS_MAKE_ROOM(allocator, features->answers, features->hashes.count));
    BS_TRY(BS_MAKE_ROOM(allocator, features->cuts, features->passages.count));
    BS_TRY(BS_MAKE_ROOM(allocator, features->texts, 1));
    features->texts.each[features->texts.count++] = text;
    return BITSIFT_OK;
}

void bs_release_features(bitsift_features *features) {
    const bitsift_allocator *allocator = features->allocator;
    bs_release_words(allocator, &features->words);
    bs_release(allocator, features->texts.each);
    bs_release(allocator, features->passages.each);
    bs_release(allocator, features->hashes.each);
    bs_release(allocator, features->answers.each);
    bs_release(allocator, features->cuts.each);
    bs_release(allocator, features->run_table.each);
}

/* ---- bitsift_features.h ---- */

bitsift_status bitsift_find_features(const bitsift_info *info, const bitsift_key *texts,
                                     size_t count, bitsift_features **features) {
    if (!*features)
        *features = bs_allocate(&bs_default_allocator, sizeof **features);
    if (!*features)
        return BITSIFT_ERROR_MEMORY;
    struct bs_comparison comparison = bs_comparison_in(info);
    bs_begin_features(*features, &bs_default_allocator, &comparison, info->seed);
    for (size_t i = 0; i < count; i++)
        BS_TRY(bs_take_text(*features, texts[i]));
    return BITSIFT_OK;
}

void bitsift_features_free(bitsift_features *features) {
    if (features)
        bs_release_features(features);
    bs_release(&bs_default_allocator, features);
}

const bitsift_hash *bitsift_list_features(const bitsift_features *features, size_t *count) {
    *count = features->hashes.count;
    return features->hashes.each;
}

bitsift_text_facts bitsift_facts_of_text(const bitsift_features *features, size_t index) {
    const struct bs_text *text = &features->texts.each[index];
    bool has_paragraphs = has_flag(features, BITSIFT_PARAGRAPHS) && !text->is_short;
    return (bitsift_text_facts){.feature_count = text->feature_count,
                                .is_short = text->is_short,
                                .paragraphs = has_paragraphs ? text->passage_count : 0,
                                .repeated_paragraphs = text->repeated_paragraphs,
                                .cuts = features->cuts.each + text->first_passage,
                                .cut_count = text->cut_count};
}
