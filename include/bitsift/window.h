/* A filter with a window forgets keys by their age.
 *
 * The option `window` measures age in seconds. The option `window_keys` measures it in the keys
 * that adds have called new since. A key is remembered up to and at that age, and is forgotten at a
 * quarter more. Its age starts when an add calls it new or, with BITSIFT_REFRESH, at every add.
 * Without that flag, a false positive is forgotten with the key that it was taken for.
 *
 * The capacity is the number of distinct keys in one window, and is `window_keys` by default. The
 * filter has room for a quarter more. It grows by stages in a burst, and gives them up when their
 * keys have expired. */
#ifndef BITSIFT_WINDOW_H
#define BITSIFT_WINDOW_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "set.h"

#define BITSIFT_MAX_WINDOW (UINT64_C(5200) * 7 * 24 * 60 * 60)
#define BITSIFT_MAX_TIME (UINT64_C(1) << 60)
#define BITSIFT_MIN_WINDOW_ERROR_RATE 1e-15

/* Tells this handle the time, in milliseconds from any moment that all users of the set agree on.
 * The tool, the module and Python count from 1970. BITSIFT_YES if the set has a window of time, and
 * BITSIFT_NO if the time means nothing to it. BITSIFT_ERROR_ARGUMENT above BITSIFT_MAX_TIME.
 *
 * Later calls go by this time, or by that of the set's last change if that is later. So a clock
 * that steps back makes keys wait for it. Until it is told, a handle looks keys up as of the last
 * change, and refuses an add with BITSIFT_ERROR_NO_TIME.
 *
 * The call does not change the set. A reader may make it, and threads may as they look keys up. */
bitsift_status bitsift_tell_time(const bitsift_set *set, uint64_t milliseconds);

/* Forgets for good the keys that are too old at the time told, and frees the stages that a burst
 * has left empty. Every add does so first. It takes no time to speak of, and changes no page of a
 * file. BITSIFT_YES if the set has changed, which a set without a window of time never does. */
bitsift_status bitsift_expire(bitsift_set *set);

/* Reads an age such as "90s", "15m", "12h", "7d" or "2w". Digits alone are seconds.
 * BITSIFT_ERROR_ARGUMENT for other text, or for more than BITSIFT_MAX_WINDOW. */
bitsift_status bitsift_parse_age(const char *text, size_t size, uint64_t *seconds);

#endif
