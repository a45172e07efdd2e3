/* Guava's BloomFilter.writeTo: a strategy byte, a hash count byte, a 32-bit word count and the
 * words, all big-endian. */
#include "set/set.h"

#include "base/options.h"
#include "base/status.h"
#include "bloom/measure.h"
#include "formats/stream.h"

#include <math.h>
#include <string.h>

enum { HEADER_BYTES = 6, STRATEGY_32_BIT = 0, STRATEGY_64_BIT = 1 };

static void swap_bytes(uint64_t *to, const uint64_t *from, size_t words) {
    for (size_t i = 0; i < words; i++)
        to[i] = __builtin_bswap64(from[i]);
}

static double approximate_count(const struct bs_stage *stage) {
    return bs_measure(&stage->shape, stage->bits.words, stage->bits.words).keys;
}

static bitsift_status read_filter(const bitsift_stream *stream, const bitsift_options *options,
                                  uint8_t strategy, bitsift_set *set) {
    struct bs_shape shape;
    BS_TRY(bs_set_adopt_options(set, options));
    BS_TRY(bs_plan_first_stage(&set->options, &shape));
    shape.has_32_bit_indexes = strategy == STRATEGY_32_BIT;
    BS_TRY(bs_filter_append(&set->filter, &shape, NULL));
    struct bs_stage *stage = set->filter.stages;
    BS_TRY(bs_stream_read(stream, stage->bits.words, shape.bytes));
    swap_bytes(stage->bits.words, stage->bits.words, shape.bytes / 8);
    double count = approximate_count(stage);
    stage->count = isinf(count) ? shape.capacity + 1 : (uint64_t)count;
    set->filter.estimate.is_needed = true;
    return BITSIFT_OK;
}

bitsift_status bitsift_import_guava(const bitsift_stream *stream, const bitsift_options *given,
                                    bitsift_set **set) {
    bitsift_options options;
    *set = NULL;
    BS_TRY(bs_read_options_as(BITSIFT_CLASSIC, given, &options));
    if (!given || given->funnel == BITSIFT_FUNNEL_AUTO)
        return BITSIFT_ERROR_ARGUMENT;

    uint8_t header[HEADER_BYTES];
    uint32_t words;
    BS_TRY(bs_stream_read(stream, header, sizeof header));
    memcpy(&words, header + 2, sizeof words);
    words = __builtin_bswap32(words);
    if (header[0] > STRATEGY_64_BIT || header[1] == 0 || words == 0 || words > INT32_MAX)
        return BITSIFT_ERROR_FORMAT;
    if (stream->length && stream->length < HEADER_BYTES + (uint64_t)words * 8)
        return BITSIFT_ERROR_DAMAGED;
    options.bits = (uint64_t)words * 64;
    options.hashes = header[1];
    BS_TRY(bs_set_new(&options, set));
    return bs_set_finish(read_filter(stream, &options, header[0], *set), set);
}

static bitsift_status write_filter(const bitsift_set *set, const bitsift_stream *stream) {
    if (set->options.structure != BITSIFT_CLASSIC || set->allowlist.count)
        return BITSIFT_ERROR_UNSUPPORTED;
    const struct bs_stage *stage = set->filter.stages;
    uint64_t words = stage->shape.bytes / 8, swapped[4 * BS_PAGE_WORDS];
    if (words > INT32_MAX)
        return BITSIFT_ERROR_TOO_LARGE;
    uint8_t header[HEADER_BYTES] = {stage->shape.has_32_bit_indexes ? STRATEGY_32_BIT
                                                                    : STRATEGY_64_BIT,
                                    (uint8_t)stage->shape.hashes};
    memcpy(header + 2, &(uint32_t){__builtin_bswap32((uint32_t)words)}, sizeof(uint32_t));
    BS_TRY(bs_stream_write(stream, header, sizeof header));
    for (uint64_t at = 0, count; at < words; at += count) {
        count = bs_min(words - at, sizeof swapped / 8);
        swap_bytes(swapped, stage->bits.words + at, count);
        BS_TRY(bs_stream_write(stream, swapped, count * 8));
    }
    return BITSIFT_OK;
}

bitsift_status bitsift_export_guava(const bitsift_set *set, const bitsift_stream *stream) {
    struct bs_access access;
    bitsift_status status = bs_begin_scan(set, &access);
    return bs_end(&access, status < 0 ? status : write_filter(set, stream));
}

static bitsift_status count_as_guava(const bitsift_set *set, uint64_t *count) {
    if (set->options.structure != BITSIFT_CLASSIC)
        return BITSIFT_ERROR_UNSUPPORTED;
    double keys = approximate_count(set->filter.stages);
    if (isinf(keys))
        return BITSIFT_ERROR_FULL;
    *count = (uint64_t)keys;
    return BITSIFT_OK;
}

bitsift_status bitsift_approximate_count(const bitsift_set *set, uint64_t *count) {
    struct bs_access access;
    bitsift_status status = bs_begin_scan(set, &access);
    return bs_end(&access, status < 0 ? status : count_as_guava(set, count));
}
