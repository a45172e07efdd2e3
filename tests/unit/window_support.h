/* What the tests of a window share. Times are in milliseconds. */
#ifndef WINDOW_SUPPORT_H
#define WINDOW_SUPPORT_H

#include "support.h"

#define MINUTE UINT64_C(60000)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)
#define WEEK (7 * DAY)
#define START UINT64_C(1798761600000)

enum { MOST_BATCH_KEYS = 700 };

static inline bitsift_set *open_set(const bitsift_options *options, uint32_t flags, uint64_t time) {
    bitsift_options with_flags = *options;
    with_flags.flags |= flags;
    bitsift_set *set;
    assert_ok(bitsift_open("set.bsf", &with_flags, &set));
    assert_true(bitsift_tell_time(set, time) >= 0);
    return set;
}

#endif
