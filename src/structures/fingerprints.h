/* What a table and a filter with a window share. Both keep fingerprints in the slots of cache
 * lines, and a fingerprint never leaves its page.
 *
 * Neither changes its seed, as all its stages must share one hash. So with the fast hash it keeps a
 * part of its rate for the floor that growth.h describes, and grows no further than that covers. */
#ifndef BS_FINGERPRINTS_H
#define BS_FINGERPRINTS_H

#include "structures/structure.h"

/* Refuses BITSIFT_OVERFILL. */
bitsift_refusal bs_settle_fingerprint_options(bitsift_options *options);

/* ---- Lines ---- */

/* Eviction can fill this share of a page's slots. */
#define BS_FILLABLE_SHARE 0.985

/* Pages get unequal numbers of keys. With this many lines, a page can take so many standard
 * deviations above their mean. */
double bs_lines_for_uneven_pages(double keys, unsigned slots, double deviations);

/* Rounds up to a power of two up to one page, and to whole pages beyond that. */
double bs_allowed_lines(double lines);
/* For a stage from a file. */
bool bs_are_allowed_lines(uint64_t bytes);

/* ---- The hash ---- */

bool bs_takes_auto_seed(const bitsift_options *options, uint64_t capacity, double rate);
/* The part of the rate that is kept for the floor. */
double bs_floor_reserve(const bitsift_options *options, double rate);
bool bs_covers_floor(double reserve, uint64_t capacity);
/* What is left of the rate for the first stage of a new filter. */
double bs_first_stage_rate(const bitsift_options *options, uint64_t capacity, double rate);

#endif
