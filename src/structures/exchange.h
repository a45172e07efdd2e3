/* Other libraries' formats. Each fits one structure, in whose folder it is read and written.
 *
 * A reader makes the contents as a structure's `create` does. A writer takes loaded contents. */
#ifndef BS_EXCHANGE_H
#define BS_EXCHANGE_H

#include "structures/structure.h"

/* For a structure that has BITSIFT_MATCHES_GUAVA. The header comes apart from the bits, so that bad
 * data is refused before anything is allocated. It puts the filter's size into the options. */
bitsift_status bs_read_guava_header(const bitsift_stream *stream, bitsift_options *options,
                                    uint8_t *strategy);
bitsift_status bs_read_guava_bits(const bitsift_stream *stream, uint8_t strategy,
                                  bitsift_options *options, void **contents);
/* By the header, and the stream's length. */
bool bs_is_guava_filter(const bitsift_stream *stream);
bitsift_status bs_write_guava(const void *contents, const bitsift_stream *stream);
bitsift_status bs_count_as_guava(const void *contents, uint64_t *count);

/* For the structure of that name. The options are those that the caller gave, and it fills in the
 * rest. Nothing is allocated until the whole header has been checked. */
bitsift_status bs_read_redisbloom(const bitsift_stream *stream, bitsift_options *options,
                                  void **contents);
bool bs_is_redisbloom_dump(const bitsift_stream *stream);

/* For the bitmap, which the caller has made. */
typedef bitsift_status bs_bitmap_reader(const bitsift_stream *stream, bitsift_bitmap *empty);
typedef bitsift_status bs_bitmap_writer(const bitsift_bitmap *bitmap, const bitsift_stream *stream);

bs_bitmap_reader bs_read_bitset, bs_read_redis_bitmap, bs_read_roaring, bs_read_roaring64;
/* Only to recognise that format. It does not give the right values. */
bs_bitmap_reader bs_read_old_java_roaring64;
bs_bitmap_writer bs_write_bitset, bs_write_redis_bitmap, bs_write_roaring, bs_write_roaring64;

#endif
