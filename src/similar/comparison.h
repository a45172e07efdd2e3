/* How a set compares texts, if it does. docs/reference/similar-texts.md has the user's view.
 *
 * Such a set holds no keys, but their **features**: hashes of bands, of runs of words or of
 * paragraphs. Its structure knows nothing of texts. So the user's capacity and rate are turned into
 * those of features when the set is made, and back when it is described. */
#ifndef BS_COMPARISON_H
#define BS_COMPARISON_H

#include "bitsift_features.h"

enum {
    BS_COMPARISON_FLAGS = BITSIFT_NEAR | BITSIFT_PARAGRAPHS | BITSIFT_COMPACT_RUNS,
    BS_NEAR_RUN_WORDS = 5,
    BS_MOST_MINIMA = 560,
};

/* A compact set's rate for one run. A lower one would not keep a run within 2.5 bytes. */
#define BS_COMPACT_RATE 0.02

/* All zeros in a set that compares keys whole. */
struct bs_comparison {
    double error_rate, similarity, overlap;
    uint32_t flags, ngram, bands, rows;
};

_Static_assert(sizeof(struct bs_comparison) == 40, "this struct is the bytes of the file");

static inline bool bs_compares_texts(const bitsift_options *options) {
    return options->flags & (BITSIFT_NEAR | BITSIFT_PARAGRAPHS) || options->ngram;
}

static inline bool bs_is_compact(const struct bs_comparison *comparison) {
    return comparison->flags & BITSIFT_COMPACT_RUNS;
}

/* Fills in what these options imply of each other, or refuses them. */
bitsift_refusal bs_settle_comparison(bitsift_options *options, bool is_new);

/* Takes settled options for a new set, and leaves them for its structure. */
struct bs_comparison bs_begin_comparison(bitsift_options *options);
/* For once the structure has filled in a rate that follows from the size. */
void bs_finish_comparison(struct bs_comparison *comparison, const bitsift_options *options);

/* For one from a file, and that file's options. */
bool bs_is_sound_comparison(const struct bs_comparison *comparison, const bitsift_options *options);
bool bs_give_same_features(const struct bs_comparison *one, const struct bs_comparison *other);

/* Turns what a structure tells of its features into what holds for texts. */
void bs_describe_comparison(const struct bs_comparison *comparison, bitsift_info *info);
struct bs_comparison bs_comparison_in(const bitsift_info *info);
double bs_rate_of_texts(const struct bs_comparison *comparison, double rate_of_features);

/* So many distinct features are not all false positives but at the set's rate. The second holds
 * for a streak of them anywhere in the longest text. */
unsigned bs_least_features(const struct bs_comparison *comparison);
unsigned bs_least_streak(const struct bs_comparison *comparison);

#endif
