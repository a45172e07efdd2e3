/* A stage in which a key's bits lie anywhere, as in the textbook Bloom filter. Guava and RedisBloom
 * both put bit `i` at the first hash plus `i` times the second, modulo the number of bits.
 *
 * These go straight into a layout's table. */
#ifndef BS_SCATTERED_H
#define BS_SCATTERED_H

#include "structures/bloom/stage.h"

size_t bs_scattered_add(const struct bs_stage *stage, struct bs_bundle *bundle, uint8_t *absent);
size_t bs_scattered_test(const struct bs_stage *stage, struct bs_bundle *bundle, unsigned first,
                         unsigned last, uint8_t *absent);
unsigned bs_scattered_bits_per_key(const struct bs_shape *shape);
void bs_scattered_list_bits(const struct bs_shape *shape, bitsift_hash hash, uint64_t *indexes);
void bs_scattered_note_changes(struct bs_stage *stage, const bitsift_hash *hashes, size_t count,
                               const uint8_t *is_new);

#endif
