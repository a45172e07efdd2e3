/* How many keys two stages have in common, told from their bits. */
#ifndef BS_OVERLAP_H
#define BS_OVERLAP_H

#include "structures/bloom/stage.h"

/* Both must be loaded. 0 where the bits cannot tell: if the stages place keys in unrelated ways, or
 * have no more in common than chance could give. */
double bs_estimate_overlap(const struct bs_stage *a, const struct bs_stage *b);

#endif
