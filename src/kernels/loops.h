/* The body of every kernel. It is written once, in terms of a few operations that each instruction
 * set supplies. The file that includes it first defines the type `vector`, which holds the 64 bytes
 * of one cache line, and these functions:
 *
 *   vector_load, vector_store      from and to an aligned cache line
 *   vector_load_unaligned
 *   vector_zero, vector_is_zero
 *   vector_any                     a byte that is 0 only for a vector that is
 *   vector_or, vector_and, vector_xor, vector_andnot (a & ~b)
 *   vector_mask                    bs_lane_mask for all eight lanes
 *   vector_popcount, vector_add    lane by lane
 *   vector_of_halfwords            32 copies of a halfword
 *   vector_subtract_halfwords      halfword by halfword, stopping at zero
 *   match_bytes                    bit i says whether byte i of 64 unaligned bytes is the given one
 *   match_range                    the same for 32 bytes and an ASCII range
 *   match_tags                     the same for the 32 halfwords of a cache line, aligned or not
 *   match_words                    the same for the eight lanes of a vector
 *   list_set_bits                  their places plus a base; it may write up to 64 numbers
 *   count_halfwords_below          of 32 unaligned ones that rise
 *   vector_of_pieces               from two unaligned pieces of 32 bytes
 *   vector_of_piece                from one, twice
 *   vector_products                adds 32-bit words, and multiplies the two in each lane
 *   vector_of_hash                 four copies of a hash
 *   vector_least_products          the lesser of a and b * c, in each 32-bit word
 *   add_up_halves                  the sums of the first four lanes and of the last four
 *   add_up_all_halves              the same for eight vectors
 *
 * It also defines the type `row`, a register's worth of ROW_WORDS words that takes C's operators,
 * with multiply_low_halves, swap_halves, rotate_right, and even_words and odd_words of two rows.
 *
 * It then defines its kernel as BS_KERNEL("name"). */
#ifndef BS_LOOPS_H
#define BS_LOOPS_H

#include "kernels/bitmap_loops.h"
#include "kernels/filter_loops.h"
#include "kernels/list_loops.h"
#include "kernels/one_key.h"
#include "kernels/sieve_hash.h"
#include "kernels/sieve_loops.h"
#include "kernels/table_loops.h"
#include "kernels/text_loops.h"
#include "kernels/window_loops.h"
#include "kernels/word_loops.h"

static uint64_t checksum(const void *data, size_t size, uint64_t seed) {
    return XXH3_64bits_withSeed(data, size, seed);
}

#define BS_KERNEL(kernel_name)                                                                     \
    {                                                                                              \
        .name = (kernel_name), .add_keys = add_keys, .test_keys = test_keys, .add_key = add_key,   \
        .has_key = has_key, .one_key_calls = one_key_calls, .visit_places = visit_places,          \
        .add_to_table = add_to_table, .test_table = test_table, .add_to_page = add_lone_key,       \
        .find_in_page = find_in_page, .mix_hashes = mix_hashes, .count_bytes = count_bytes,        \
        .hash_bytes = hash_bytes, .hash_keys = hash_keys, .combine = combine,                      \
        .count_bits = count_bits, .split_lines = split_lines, .cut_plain_urls = cut_plain_urls,    \
        .count_runs = count_runs, .list_bits = list_bits, .intersect_lists = intersect_lists,      \
        .unite_lists = unite_lists, .visit_window = visit_window, .checksum = checksum,            \
        .join_lines = join_lines, .print_keys = print_keys, .sieve_prints = sieve_prints,          \
        .fold_ascii_keys = fold_ascii_keys, .spell_ascii = spell_ascii, .hash_words = hash_words,  \
        .find_minima = find_minima,                                                                \
    }

#endif
