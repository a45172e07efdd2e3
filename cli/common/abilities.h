#ifndef COMMON_ABILITIES_H
#define COMMON_ABILITIES_H

#include "bitsift.h"

/* The tool asks what a set can do, never which structure it has, so that it works with a
 * new one. */
static inline bool has_abilities(bitsift_structure structure, uint32_t abilities) {
    return (bitsift_abilities(structure) & abilities) == abilities;
}

#endif
