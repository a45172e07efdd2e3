/* Sets that compare texts by their words. docs/reference/similar-texts.md explains the three ways,
 * which the flags BITSIFT_NEAR and BITSIFT_PARAGRAPHS and the option `ngram` pick.
 *
 * The calls of keys.h take texts then. An add says whether `bitsift dedup` would keep the text, and
 * a lookup whether `bitsift check` would find it. So with runs or paragraphs, a text that shares a
 * part with others can be found and yet be new. Every add stores all of its text, new or not. If
 * memory runs out, one with runs or paragraphs may have stored a part. A text's own bits
 * count toward a false positive of its add, within the error rate, and not toward one of a lookup.
 *
 * The set is a blocked filter of BITSIFT_KEYS_TEXT, and with BITSIFT_NEAR it may have a window.
 * bitsift_hash_batch, the allowlist and a guard give BITSIFT_ERROR_UNSUPPORTED. Its capacity and
 * its count are in texts with BITSIFT_NEAR, and otherwise in runs or paragraphs. */
#ifndef BITSIFT_SIMILAR_H
#define BITSIFT_SIMILAR_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "set.h"

#define BITSIFT_DEFAULT_SIMILARITY 0.8
#define BITSIFT_LEAST_SIMILARITY 0.5
#define BITSIFT_MAX_NGRAM 100
#define BITSIFT_LEAST_PARAGRAPH_WORDS 5 /* a shorter line is never a repeat */

/* An add goes by this unless an overlap is given. A lookup then finds a text by any one run. */
#define BITSIFT_DEFAULT_OVERLAP 0.8
/* An overlap that asks for any one run, as 0 means the default. */
#define BITSIFT_ANY_OVERLAP 1e-24
/* From this overlap on, a new set gets BITSIFT_COMPACT_RUNS. Below it, it never does. */
#define BITSIFT_LEAST_COMPACT_OVERLAP 0.5

/* The error rate holds for texts of up to so many words. Beyond that it rises in proportion. */
#define BITSIFT_RATED_WORDS 1000000
#define BITSIFT_MIN_TEXT_ERROR_RATE 1e-17

/* For a set or a plan with BITSIFT_NEAR: the chance that it takes a text for a repeat of another,
 * if they have this Jaccard similarity. */
double bitsift_chance_of_match(const bitsift_info *info, double similarity);

/* With runs or paragraphs: how many of the texts that this handle has added had too few words for
 * one. A lookup finds those only whole, and not inside a longer text. The number is not saved. */
uint64_t bitsift_short_texts(const bitsift_set *set);

/* As bitsift_add, for a set with BITSIFT_PARAGRAPHS. It also writes the text without its repeated
 * paragraphs to `rest`, which needs `size` bytes and gets no closing NUL.
 * BITSIFT_ERROR_UNSUPPORTED for any other set. */
bitsift_status bitsift_cut_repeats(bitsift_set *set, const void *text, size_t size, void *rest,
                                   size_t *rest_size);

#endif
