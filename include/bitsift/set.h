/* Making, copying, merging and freeing a set. */
#ifndef BITSIFT_SET_H
#define BITSIFT_SET_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "options.h"

typedef struct bitsift_set bitsift_set;

/* Makes an empty set in memory. Free it with bitsift_free.
 *
 * BITSIFT_ERROR_ARGUMENT if the options are refused; bitsift_check_options says why.
 * BITSIFT_ERROR_TOO_LARGE if the filter would pass max_bytes or BITSIFT_MAX_BYTES. */
bitsift_status bitsift_create(const bitsift_options *options, bitsift_set **set);

/* Frees the set, and releases its file if it has one. Changes that were not committed are dropped.
 * No other call on the set may be under way, even with BITSIFT_THREAD_SAFE. It takes NULL too. */
void bitsift_free(bitsift_set *set);

/* Makes a set with the same options, keys, allowlist and notes. The copy is writable, is in memory
 * only, and has the same allocator. Free it with bitsift_free. */
bitsift_status bitsift_copy(const bitsift_set *set, bitsift_set **copy);

/* Takes every key out of the set and its allowlist, and drops its notes. A filter goes back to its
 * first stage. One from RedisBloom drops its imported stages, and gets one stage for its whole
 * capacity. */
bitsift_status bitsift_clear(bitsift_set *set);

/* Makes `set` the union of both sets. Stages that were planned alike share their bits, as long as
 * the keys fit. Otherwise `set` takes the other's stages as its own. A key stays on the allowlist
 * only if neither set answers "yes" to it. The set gets those of the other's notes that it lacks.
 * In tables, a key's copies add up. Merging a set into itself changes nothing.
 *
 * BITSIFT_ERROR_MISMATCH if the sets differ in structure, key kind, BITSIFT_KEY_FLAGS, funnel or
 * seed (but see BITSIFT_AUTO_SEED), or differ in size where `set` can take no more stages, or have
 * a window, or came from RedisBloom. BITSIFT_ERROR_FULL if the union would break the error rate.
 * BITSIFT_ERROR_TOO_LARGE if a bitmap would pass its max_bytes. */
bitsift_status bitsift_merge(bitsift_set *set, const bitsift_set *other);

/* Call it after bitsift_merge has returned BITSIFT_ERROR_MISMATCH or BITSIFT_ERROR_FULL. It gives a
 * static English phrase for what stood in the way, and for the way round it. It gives NULL if
 * nothing does. */
const char *bitsift_merge_obstacle(const bitsift_set *set, const bitsift_set *other);

/* Fills in `info`, which must start as BITSIFT_INFO_INIT. It is quick, and reads nothing from the
 * set's file. */
void bitsift_describe(const bitsift_set *set, bitsift_info *info);

/* Reads the whole set. `fill` gets the share of its bits that are set, or of its slots that are
 * used. For a bitmap that is among the bits up to its highest value. `error_rate` gets the chance
 * that a key never added is answered "yes". For the classic layout that is Guava's expectedFpp, and
 * for imported stages it is an estimate. */
bitsift_status bitsift_measure(const bitsift_set *set, double *fill, double *error_rate);

#endif
