/* Taking over a Bloom filter from RedisBloom, without its keys.
 *
 * A dump is what BF.SCANDUMP gives: its first chunk, which is the header, and then the bytes of the
 * other chunks in order. The dump's sub-filters become the set's first stages, and never change.
 * New keys go into blocked stages after them. So the set answers as RedisBloom did until keys are
 * added. Its keys are text, byte for byte as they were sent to RedisBloom.
 *
 * The error rate holds only for the new stages. The imported ones add theirs, which bitsift_info
 * gives as imported_error_rate. */
#ifndef BITSIFT_REDISBLOOM_H
#define BITSIFT_REDISBLOOM_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "storage.h"

#define BITSIFT_MAX_IMPORTED_STAGES 56

/* Reads the whole stream as a dump, into a set in memory. Free that with bitsift_free.
 *
 * By default the set has the capacity of all the sub-filters, and the error rate that RedisBloom
 * was asked for. It grows unless it was NONSCALING. The options may give another capacity, which
 * counts the imported keys too, and another rate. They may also give max_bytes, growth and
 * BITSIFT_NO_GROW. Their structure is ignored.
 *
 * BITSIFT_ERROR_FORMAT if the bytes do not start with a header of RedisBloom 2.2.1 or later.
 * BITSIFT_ERROR_DAMAGED if fewer or more bytes follow than the header says. A dump has no checksum,
 * so other damage cannot be found. BITSIFT_ERROR_UNSUPPORTED if the filter has RedisBloom's early
 * 32-bit hash, more than BITSIFT_MAX_IMPORTED_STAGES sub-filters or more than BITSIFT_MAX_HASHES
 * hashes. BITSIFT_ERROR_TOO_LARGE if the set would pass max_bytes. */
bitsift_status bitsift_import_redisbloom(const bitsift_stream *stream,
                                         const bitsift_options *options, bitsift_set **set);

/* Checks a dump's first chunk, and gives the bytes of all its chunks together. Nothing in a dump
 * marks the last one. It fails as the import would for that header, and allocates nothing. */
bitsift_status bitsift_redisbloom_dump_size(const void *header, size_t header_size, uint64_t *size);

#endif
