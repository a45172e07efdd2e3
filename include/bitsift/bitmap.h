/* The bitmap on its own: all of java.util.BitSet, with 64-bit indexes.
 *
 * A range runs from `from` up to but not including `to`. One whose `from` is above its `to` is
 * BITSIFT_ERROR_ARGUMENT. Reading or clearing past BITSIFT_BITMAP_MAX is fine, but setting a bit
 * there is BITSIFT_ERROR_RANGE. A call that would take the bitmap past its max_bytes gives
 * BITSIFT_ERROR_TOO_LARGE. Clearing can take memory too, as it may cut a run of values in two.
 *
 * These calls take no lock. Those that take a const bitmap may run at the same time.
 *
 * The calls have BitSet's names, except that `copy` is clone, `slice` is get(from, to), `clear_all`
 * is clear(), `bytes` is size, `count` is cardinality, `combine` is and, or, xor and andNot, `list`
 * is stream, and `to_text` is toString. The calls for bytes and words are toByteArray, toLongArray
 * and valueOf. BITSIFT_NO_INDEX stands for Java's -1. */
#ifndef BITSIFT_BITMAP_H
#define BITSIFT_BITMAP_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "set.h"

#define BITSIFT_BITMAP_MAX ((UINT64_C(1) << 63) - 1)
#define BITSIFT_NO_INDEX UINT64_MAX

typedef struct bitsift_bitmap bitsift_bitmap;

typedef enum bitsift_operation {
    BITSIFT_OR = 0,
    BITSIFT_AND = 1,
    BITSIFT_XOR = 2,
    BITSIFT_ANDNOT = 3,
} bitsift_operation;

/* ---- Making and freeing. Free what these make with bitsift_bitmap_free. ---- */

/* Makes an empty bitmap. Of the options it uses max_bytes and the allocator. */
bitsift_status bitsift_bitmap_create(const bitsift_options *options, bitsift_bitmap **bitmap);

/* Makes a bitmap with the same bits, max_bytes and allocator. */
bitsift_status bitsift_bitmap_copy(const bitsift_bitmap *bitmap, bitsift_bitmap **copy);

/* Makes a bitmap of the range, moved down so that `from` becomes 0. */
bitsift_status bitsift_bitmap_slice(const bitsift_bitmap *bitmap, uint64_t from, uint64_t to,
                                    bitsift_bitmap **slice);

/* Makes a bitmap in which bit i is bit i % 8 of byte i / 8. */
bitsift_status bitsift_bitmap_from_bytes(const void *bytes, size_t count,
                                         const bitsift_options *options, bitsift_bitmap **bitmap);

/* Makes a bitmap in which bit i is bit i % 64 of word i / 64. */
bitsift_status bitsift_bitmap_from_words(const uint64_t *words, size_t count,
                                         const bitsift_options *options, bitsift_bitmap **bitmap);

/* Frees a bitmap that no set owns. It takes NULL too. */
void bitsift_bitmap_free(bitsift_bitmap *bitmap);

/* The bitmap inside a set, or NULL for a filter. The set owns it, and a commit saves its changes. A
 * refresh may replace it, or leave none if it fails. Do not change that of a set that was opened
 * without BITSIFT_WRITE. */
bitsift_bitmap *bitsift_bitmap_of(bitsift_set *set);

/* ---- Bits ---- */

/* Whether the bit is set. */
bool bitsift_bitmap_get(const bitsift_bitmap *bitmap, uint64_t index);

/* Sets the bit. BITSIFT_YES if it was clear, and BITSIFT_NO if not. */
bitsift_status bitsift_bitmap_set(bitsift_bitmap *bitmap, uint64_t index);

/* Clears the bit. BITSIFT_YES if it was set, and BITSIFT_NO if not. */
bitsift_status bitsift_bitmap_remove(bitsift_bitmap *bitmap, uint64_t index);

/* The same, but it may pass max_bytes. So it fails only if the allocator refuses. */
bitsift_status bitsift_bitmap_clear(bitsift_bitmap *bitmap, uint64_t index);

/* Sets the bit if it was clear, and clears it if not. It returns BITSIFT_OK for both. */
bitsift_status bitsift_bitmap_flip(bitsift_bitmap *bitmap, uint64_t index);

/* As bitsift_bitmap_get for each index, but faster. Each answer is one byte, 0 or 1. */
void bitsift_bitmap_get_batch(const bitsift_bitmap *bitmap, const uint64_t *indexes, size_t count,
                              uint8_t *is_set);

/* As bitsift_bitmap_set for each index in order, but faster. A call that fails has set the first
 * `*done` bits, and no others. `was_clear` and `done` may be NULL. */
bitsift_status bitsift_bitmap_set_batch(bitsift_bitmap *bitmap, const uint64_t *indexes,
                                        size_t count, uint8_t *was_clear, size_t *done);

/* A hint that batches of about `count` indexes in all are about to be set. If their range is small
 * enough, the bitmap then spends up to 16 bytes for each on speed. A batch does so for its own. */
void bitsift_bitmap_expect(bitsift_bitmap *bitmap, uint64_t count);

/* Sets every bit of the range. */
bitsift_status bitsift_bitmap_set_range(bitsift_bitmap *bitmap, uint64_t from, uint64_t to);

/* Clears every bit of the range. */
bitsift_status bitsift_bitmap_clear_range(bitsift_bitmap *bitmap, uint64_t from, uint64_t to);

/* Flips every bit of the range. */
bitsift_status bitsift_bitmap_flip_range(bitsift_bitmap *bitmap, uint64_t from, uint64_t to);

/* Clears every bit, and gives the memory back. */
void bitsift_bitmap_clear_all(bitsift_bitmap *bitmap);

/* ---- Memory ---- */

/* The memory that the values and their index take. It is known at once. Pages of bits that have
 * been given up are kept for later values, and are not counted. */
uint64_t bitsift_bitmap_bytes(const bitsift_bitmap *bitmap);

/* Puts all values into their smallest form, and gives the other memory back. Changes in random
 * order leave a bitmap larger than it need be, for speed. It makes a copy on the way. */
bitsift_status bitsift_bitmap_compact(bitsift_bitmap *bitmap);

/* ---- Searching and counting ---- */

/* The lowest set bit at or above `from`, or BITSIFT_NO_INDEX. */
uint64_t bitsift_bitmap_next_set(const bitsift_bitmap *bitmap, uint64_t from);

/* The lowest clear bit at or above `from`. */
uint64_t bitsift_bitmap_next_clear(const bitsift_bitmap *bitmap, uint64_t from);

/* The highest set bit at or below `from`, or BITSIFT_NO_INDEX. */
uint64_t bitsift_bitmap_previous_set(const bitsift_bitmap *bitmap, uint64_t from);

/* The highest clear bit at or below `from`, or BITSIFT_NO_INDEX. */
uint64_t bitsift_bitmap_previous_clear(const bitsift_bitmap *bitmap, uint64_t from);

/* Writes up to `capacity` set bits from `from` on, ascending, and returns how many. To go on, call
 * it again from the last one plus 1. */
size_t bitsift_bitmap_list(const bitsift_bitmap *bitmap, uint64_t from, uint64_t *indexes,
                           size_t capacity);

/* The highest set bit plus one, or 0 for an empty bitmap. */
uint64_t bitsift_bitmap_length(const bitsift_bitmap *bitmap);

/* The number of set bits. It is known at once. */
uint64_t bitsift_bitmap_count(const bitsift_bitmap *bitmap);

/* The number of set bits below `index`. It counts them from the start. */
uint64_t bitsift_bitmap_rank(const bitsift_bitmap *bitmap, uint64_t index);

/* The set bit that has `rank` set bits below it, or BITSIFT_NO_INDEX. It counts from the start. */
uint64_t bitsift_bitmap_select(const bitsift_bitmap *bitmap, uint64_t rank);

/* ---- Two bitmaps, which may be the same one ---- */

/* Whether both have the same bits set. */
bool bitsift_bitmap_equals(const bitsift_bitmap *a, const bitsift_bitmap *b);

/* Whether some bit is set in both. */
bool bitsift_bitmap_intersects(const bitsift_bitmap *a, const bitsift_bitmap *b);

/* Makes `bitmap` the result of bitmap OPERATION other. Unless `count` is NULL, it gets the number
 * of set bits in that. BITSIFT_ERROR_ARGUMENT for an unknown operation. */
bitsift_status bitsift_bitmap_combine(bitsift_bitmap *bitmap, bitsift_operation operation,
                                      const bitsift_bitmap *other, uint64_t *count);

/* The number of set bits in a OPERATION b, without building it. */
uint64_t bitsift_bitmap_combined_count(const bitsift_bitmap *a, bitsift_operation operation,
                                       const bitsift_bitmap *b);

/* ---- BitSet's other forms. With a capacity of 0, the buffer may be NULL. ---- */

/* Writes up to `capacity` of the bytes that bitsift_bitmap_from_bytes reads. It returns how many
 * there are in all. */
uint64_t bitsift_bitmap_to_bytes(const bitsift_bitmap *bitmap, void *bytes, size_t capacity);

/* Writes up to `capacity` of the words that bitsift_bitmap_from_words reads. It returns how many
 * there are in all. */
uint64_t bitsift_bitmap_to_words(const bitsift_bitmap *bitmap, uint64_t *words, size_t capacity);

/* Writes text such as "{0, 2, 9}", ended and cut as by snprintf. It returns the whole length. */
uint64_t bitsift_bitmap_to_text(const bitsift_bitmap *bitmap, char *text, size_t capacity);

/* What BitSet.hashCode gives for the same bits. */
int32_t bitsift_bitmap_hash_code(const bitsift_bitmap *bitmap);

#endif
