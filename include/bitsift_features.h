/* The steps of an add to a set that compares texts, for threads that share the work. This header is
 * not installed, and the shared library does not export its calls.
 *
 * A text's features are the hashes that the set holds for it. */
#ifndef BITSIFT_FEATURES_H
#define BITSIFT_FEATURES_H

#include "bitsift.h"

static inline bool bitsift_compares_texts(const bitsift_info *info) {
    return info->flags & (BITSIFT_NEAR | BITSIFT_PARAGRAPHS) || info->ngram;
}

/* Those of a batch of texts. It reuses its memory. */
typedef struct bitsift_features bitsift_features;

/* Fills `*features`, which may be NULL at first. The texts must last as long as it is used. Any
 * thread may call it at any time. */
bitsift_status bitsift_find_features(const bitsift_info *info, const bitsift_key *texts,
                                     size_t count, bitsift_features **features);
void bitsift_features_free(bitsift_features *features);

/* All the texts' in turn. With BITSIFT_NEAR, each text has one for each band. */
const bitsift_hash *bitsift_list_features(const bitsift_features *features, size_t *count);

/* The texts from `first` up to `end`. */
typedef struct bitsift_text_range {
    bitsift_features *features;
    size_t first, end;
} bitsift_text_range;

/* Each is as the call for hashes, and gives one answer for each text. */
bitsift_status bitsift_add_features(bitsift_set *set, bitsift_text_range texts, uint8_t *is_new,
                                    size_t *done);
bitsift_status bitsift_relay_add_features(bitsift_relay *relay, bitsift_text_range texts,
                                          uint8_t *is_new, size_t *done,
                                          void (*hand_over)(void *context), void *context);

/* In place of an add, for features whose answers were found elsewhere and have no false positives.
 * It takes one for each feature, and gives one for each text. */
void bitsift_judge_features(bitsift_features *features, const uint8_t *is_absent, uint8_t *is_new);

/* What is known of a text. The repeats and the cuts are known once it has been added. */
typedef struct bitsift_text_facts {
    size_t feature_count;
    bool is_short; /* it has too few words for one run, or no line with enough for a paragraph */
    size_t paragraphs, repeated_paragraphs;
    /* What to take out of the text, in order. Each is whole lines, with one line end for each. */
    const bitsift_key *cuts;
    size_t cut_count;
} bitsift_text_facts;

bitsift_text_facts bitsift_facts_of_text(const bitsift_features *features, size_t text);

#endif
