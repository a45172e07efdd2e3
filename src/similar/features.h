/* From texts to their features, and from the features' answers to the texts'.
 *
 * A **passage** is what gets a verdict: a line of five words or more in a set of paragraphs, and
 * otherwise the whole text. */
#ifndef BS_FEATURES_H
#define BS_FEATURES_H

#include "similar/comparison.h"
#include "similar/words.h"

struct bs_passage {
    bitsift_key text;
    size_t first_word, word_count;
    size_t first_feature, feature_count; /* its runs come first, if it has any */
};

struct bs_text {
    bitsift_key text;
    size_t first_passage, passage_count;
    size_t first_feature, feature_count;
    bool is_short;
    size_t cut_count, repeated_paragraphs; /* once it is judged */
};

struct bitsift_features {
    const bitsift_allocator *allocator;
    struct bs_comparison comparison;
    uint64_t seed;
    unsigned least_features;
    uint64_t leaving_factors[2];      /* of the word that leaves a run */
    uint32_t factors[BS_MOST_MINIMA]; /* of MinHash */

    BS_ARRAY(struct bs_text) texts;
    BS_ARRAY(struct bs_passage) passages;
    BS_ARRAY(bitsift_hash) hashes;
    /* Room for these is made beforehand, so that nothing can fail once the set has changed. */
    BS_ARRAY(uint8_t) answers;    /* for each feature, whether the set lacked it */
    BS_ARRAY(bitsift_key) cuts;   /* a text's start at the index of its first passage */
    BS_ARRAY(uint32_t) run_table; /* for the longest passage; see judge.c */

    struct bs_words words; /* of the latest text */
};

/* ---- features.c ---- */

/* The first is for features that are all zeros, or were begun with the same allocator. */
void bs_begin_features(bitsift_features *features, const bitsift_allocator *allocator,
                       const struct bs_comparison *comparison, uint64_t seed);
void bs_forget_texts(bitsift_features *features);
bitsift_status bs_take_text(bitsift_features *features, bitsift_key text);
void bs_release_features(bitsift_features *features);

/* More than any rate asks for. */
enum { BS_MOST_STREAK = 20 };

/* It stops counting at `enough`, which is at most BS_MOST_STREAK. */
size_t bs_count_distinct(const bitsift_hash *hashes, size_t count, size_t enough);

/* In slots, of which at most half get used. */
static inline size_t bs_run_table_size(size_t runs) {
    return (size_t)4 << bs_highest_bit(runs);
}

/* ---- judge.c: for a text whose features have their answers ----
 *
 * In a compact set, `run_rate` is at least the chance of a false positive for one run. */

bool bs_judge_as_new(bitsift_features *features, size_t text, double run_rate);
/* It leaves only the features that count as matches with the answer 0. */
bool bs_judge_as_found(bitsift_features *features, size_t text, double run_rate);

/* For the latest text, once it is judged as found: writes the words that matched, and returns their
 * size. That is at most twice the text's. */
size_t bs_write_matches(const bitsift_features *features, char *out);

#endif
