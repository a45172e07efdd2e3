/* A filter that was taken over from RedisBloom. Its first stages are imported: they are
 * RedisBloom's sub-filters, bit for bit, and take no more keys. At least one blocked stage follows
 * them.
 *
 * Every key has to go through RedisBloom's hash for the imported stages. That gives 128 bits, so
 * the blocked stages use the same ones, and a key is hashed only once. */
#ifndef BS_REDISBLOOM_H
#define BS_REDISBLOOM_H

#include "structures/bloom/stage.h"

/* In imported.c. It is only for stages, and plans none. */
extern const struct bs_layout bs_imported_layout;

/* In structure.c. Plans the first blocked stage, by the capacity, the rate and the cap. */
bitsift_status bs_plan_stage_for_new_keys(bitsift_options options, struct bs_shape *shape);

#endif
