#ifndef COMMON_ABILITIES_H
#define COMMON_ABILITIES_H

#include "bitsift_front_ends.h"

/* The engine asks what a set can do, never which structure it has, so that it works with a
 * new one. */
static inline bool has_abilities(bitsift_structure structure, uint32_t abilities) {
    return (bitsift_abilities(structure) & abilities) == abilities;
}

/* What a filter's lookups meet at its capacity, with the false positives of imported stages. */
static inline double whole_rate(const bitsift_info *info) {
    double rate = info->error_rate + info->imported_error_rate;
    return rate < 1 ? rate : 1;
}

#endif
