/* The formats of Guava's BloomFilter and of java.util.BitSet. An import makes a set in memory, to
 * be freed with bitsift_free. It ignores the structure in its options. */
#ifndef BITSIFT_JAVA_H
#define BITSIFT_JAVA_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "storage.h"

/* Reads what Guava's BloomFilter.writeTo wrote, as a classic filter.
 *
 * Those bytes do not name their funnel, so options->funnel must, or the result is
 * BITSIFT_ERROR_ARGUMENT. Nor do they hold a capacity. Give either that or error_rate. With
 * neither, the filter is full at twice the rate that its number of hashes is best for, or at the
 * keys that it has if those are more. A larger capacity counts as that.
 *
 * Without BITSIFT_NO_GROW or BITSIFT_OVERFILL, a full one grows by stages that together raise its
 * rate by at most a hundredth. It can then no longer be exported or merged. One that is clearly
 * past a given capacity or rate is overfilled, and does not grow. */
bitsift_status bitsift_import_guava(const bitsift_stream *stream, const bitsift_options *options,
                                    bitsift_set **set);

/* Writes what Guava's BloomFilter.readFrom reads. BITSIFT_ERROR_UNSUPPORTED unless the set is
 * classic, has not grown, has an empty allowlist, and its keys are integers or text whose case
 * counts. BITSIFT_ERROR_TOO_LARGE from 2^31 words of 64 bits on. */
bitsift_status bitsift_export_guava(const bitsift_set *set, const bitsift_stream *stream);

/* Guava's approximateElementCount, which reads every bit. BITSIFT_ERROR_FULL if all bits are set,
 * where Guava throws. BITSIFT_ERROR_UNSUPPORTED unless the set is classic. */
bitsift_status bitsift_approximate_count(const bitsift_set *set, uint64_t *count);

/* Reads the whole stream as the bytes of BitSet.toByteArray, into a set that is a bitmap.
 * BITSIFT_ERROR_FORMAT if they are a whole file of another format that this library imports, a
 * saved set, a serialised BitSet, or compressed data. */
bitsift_status bitsift_import_bitset(const bitsift_stream *stream, const bitsift_options *options,
                                     bitsift_set **set);

/* Writes the bytes that BitSet.valueOf reads. BITSIFT_ERROR_UNSUPPORTED unless the set is a bitmap.
 * BITSIFT_ERROR_RANGE if it has a value of 2^31 or more, which Java cannot hold. */
bitsift_status bitsift_export_bitset(const bitsift_set *set, const bitsift_stream *stream);

/* Writes what `exporter` makes of the set as a file, which appears whole or not at all. `exporter`
 * is one of the library's export calls. `flags` are those of bitsift_save_file. */
bitsift_status bitsift_export_file(const bitsift_set *set, const char *path, uint32_t flags,
                                   bitsift_status (*exporter)(const bitsift_set *set,
                                                              const bitsift_stream *stream));

#endif
