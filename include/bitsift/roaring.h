/* Roaring's portable formats, and the strings that Redis uses as bitmaps.
 *
 * An import reads the whole stream into a set that is a bitmap, to be freed with bitsift_free. It
 * ignores the structure in its options, and gives BITSIFT_ERROR_TOO_LARGE past their max_bytes. An
 * export gives BITSIFT_ERROR_UNSUPPORTED unless the set is a bitmap. It writes nothing if it
 * refuses the set. bitsift_export_file takes each of the exports. */
#ifndef BITSIFT_ROARING_H
#define BITSIFT_ROARING_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "storage.h"

/* Reads the 32-bit format. BITSIFT_ERROR_FORMAT if the bytes do not start as that does.
 * BITSIFT_ERROR_DAMAGED if they end early, contradict themselves, or go on after the bitmap. The
 * format has no checksum, so other damage cannot be found. */
bitsift_status bitsift_import_roaring(const bitsift_stream *stream, const bitsift_options *options,
                                      bitsift_set **set);

/* Writes the 32-bit format. BITSIFT_ERROR_RANGE if the bitmap has a value of 2^32 or more. */
bitsift_status bitsift_export_roaring(const bitsift_set *set, const bitsift_stream *stream);

/* Reads the 64-bit format, and fails as bitsift_import_roaring does. BITSIFT_ERROR_RANGE for a
 * value above BITSIFT_BITMAP_MAX. */
bitsift_status bitsift_import_roaring64(const bitsift_stream *stream,
                                        const bitsift_options *options, bitsift_set **set);

/* Writes the 64-bit format. BITSIFT_ERROR_TOO_LARGE if the bitmap has more than 2^48 values, which
 * would take over 60 GB. */
bitsift_status bitsift_export_roaring64(const bitsift_set *set, const bitsift_stream *stream);

/* Reads a string that SETBIT made. Its offsets become the values. It refuses the same
 * files as bitsift_import_bitset. */
bitsift_status bitsift_import_redis_bitmap(const bitsift_stream *stream,
                                           const bitsift_options *options, bitsift_set **set);

/* Writes the string that SETBIT would make of the values. BITSIFT_ERROR_RANGE if the bitmap has a
 * value of 2^32 or more, which a server does not take by default. */
bitsift_status bitsift_export_redis_bitmap(const bitsift_set *set, const bitsift_stream *stream);

#endif
