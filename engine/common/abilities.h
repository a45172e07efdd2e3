#ifndef COMMON_ABILITIES_H
#define COMMON_ABILITIES_H

#include "bitsift_front_ends.h"

/* The tool asks what a set can do, never which structure it has, so that it works with a
 * new one. */
static inline bool has_abilities(bitsift_structure structure, uint32_t abilities) {
    return (bitsift_abilities(structure) & abilities) == abilities;
}

/* These four are for what is said of a filter. */
static inline bool is_table(bitsift_structure structure) {
    return has_abilities(structure, BITSIFT_COUNTS_COPIES);
}

static inline bool has_window(bitsift_structure structure) {
    return has_abilities(structure, BITSIFT_FORGETS);
}

static inline bool is_imported(bitsift_structure structure) {
    return has_abilities(structure, BITSIFT_IS_IMPORTED);
}

static inline bool is_bloom_filter(bitsift_structure structure) {
    return has_abilities(structure, BITSIFT_HAS_RATE) && !is_table(structure) &&
           !has_window(structure);
}

static inline bool is_layout(bitsift_structure structure) {
    return has_abilities(structure, BITSIFT_HAS_RATE) && !has_window(structure) &&
           !is_imported(structure);
}

/* What a filter's lookups meet at its capacity, with the false positives of imported stages. */
static inline double whole_rate(const bitsift_info *info) {
    double rate = info->error_rate + info->imported_error_rate;
    return rate < 1 ? rate : 1;
}

#endif
