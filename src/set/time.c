/* The time of a set that has a window. */
#include "set/set.h"

bool bs_pass_time_on(const bitsift_set *set) {
    if (!set->contents || !set->options.window)
        return false;
    set->structure->ageing->tell_time(set->contents,
                                      atomic_load_explicit(&set->time, memory_order_relaxed));
    return true;
}

bitsift_status bitsift_tell_time(const bitsift_set *set, uint64_t milliseconds) {
    if (milliseconds > BITSIFT_MAX_TIME)
        return BITSIFT_ERROR_ARGUMENT;
    struct bs_access access;
    bs_begin_read(set, &access); /* a set with a fault may be refreshed, and then needs the time */
    atomic_store_explicit(&access.set->time, milliseconds, memory_order_relaxed);
    return bs_end(&access, bs_pass_time_on(set));
}

bitsift_status bitsift_expire(bitsift_set *set) {
    struct bs_access access;
    bitsift_status status = bs_begin_write(set, &access);
    if (status == BITSIFT_OK && set->structure->ageing)
        status = set->structure->ageing->expire(set->contents);
    return bs_end(&access, status);
}
