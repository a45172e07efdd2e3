/* For the few tests that look at a filter's stages. */
#ifndef INSIDES_H
#define INSIDES_H

#include "set/set.h"
#include "structures/blocked/budget.h"
#include "structures/bloom/filter.h"
#include "structures/options.h"

static inline struct bs_filter *filter_of(const bitsift_set *set) {
    return set->contents;
}

#endif
