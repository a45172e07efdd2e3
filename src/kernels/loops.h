/* The body of every kernel. The file that includes it first defines `line`, a 64-byte value, and:
 *
 *   line_load, line_store      from and to an aligned cache line
 *   line_zero, line_is_zero
 *   line_or, line_and, line_xor, line_andnot (a & ~b)
 *   line_mask                  bs_lane_mask for all eight lanes
 *   line_popcount, line_add    lane by lane
 *   match_bytes                bit i says whether byte i of 64 unaligned bytes is the given one
 *   match_range                the same for 32 bytes and an ASCII range
 *   sum_products               for bs_hash_bytes
 *
 * and then defines its kernel as BS_KERNEL("name"). */
#ifndef BS_LOOPS_H
#define BS_LOOPS_H

#include "kernels/bitmap_loops.h"
#include "kernels/filter_loops.h"
#include "kernels/one_key.h"
#include "kernels/text_loops.h"

static uint64_t checksum(const void *data, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(data, size, seed);
}

#define BS_KERNEL(name)                                                                            \
    {                                                                                              \
        name, add_keys, test_keys, add_key, has_key,                                               \
            {ONE_KEY_CALLS(one), ONE_KEY_CALLS(two), ONE_KEY_CALLS(any)}, hash_bytes, hash_keys,   \
            combine, count_bits, split_lines, count_plain_urls, checksum                           \
    }

#endif
