/* Guava's BloomFilter.writeTo: a strategy byte, a hash count byte, a 32-bit word count and the
 * words, all big-endian. */
#include "structures/exchange.h"

#include "base/status.h"
#include "base/stream.h"
#include "structures/bloom/filter.h"
#include "structures/bloom/measure.h"
#include "structures/classic/classic.h"

#include <math.h>
#include <string.h>

enum { HEADER_BYTES = 6, STRATEGY_32_BIT = 0, STRATEGY_64_BIT = 1 };

static void swap_bytes(uint64_t *to, const uint64_t *from, size_t words) {
    for (size_t i = 0; i < words; i++)
        to[i] = __builtin_bswap64(from[i]);
}

bitsift_status bs_read_guava_header(const bitsift_stream *stream, bitsift_options *options,
                                    uint8_t *strategy) {
    uint8_t header[HEADER_BYTES];
    uint32_t words;
    BS_TRY(bs_stream_read(stream, header, sizeof header));
    memcpy(&words, header + 2, sizeof words);
    words = __builtin_bswap32(words);
    *strategy = header[0];
    options->hashes = header[1];
    options->bits = (uint64_t)words * 64;
    if (*strategy > STRATEGY_64_BIT || options->hashes == 0 || words == 0 || words > INT32_MAX)
        return BITSIFT_ERROR_FORMAT;
    if (stream->length && stream->length < HEADER_BYTES + (uint64_t)words * 8)
        return BITSIFT_ERROR_DAMAGED;
    return bs_classic_structure.check_size(options).reason ? BITSIFT_ERROR_ARGUMENT : BITSIFT_OK;
}

bool bs_is_guava_filter(const bitsift_stream *stream) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    uint8_t strategy;
    return bs_read_guava_header(stream, &options, &strategy) == BITSIFT_OK &&
           stream->length == HEADER_BYTES + options.bits / 8;
}

static struct bs_shape plan_for(bitsift_options *options, uint64_t capacity) {
    struct bs_shape shape;
    options->capacity = capacity;
    options->error_rate = 0;
    bs_plan_classic(options, &shape); /* the same bits have been planned before */
    return shape;
}

/* For a filter whose rate was not given. More keys than its hashes suit would take it to any rate,
 * so it is full there, or with the keys that it has if those are more. */
static void fit_capacity(struct bs_stage *stage, bitsift_options *options, uint64_t asked,
                         uint64_t keys) {
    uint64_t most = bs_max(plan_for(options, 0).capacity, keys);
    uint64_t capacity = asked ? bs_min(asked, most) : most;
    struct bs_shape shape = plan_for(options, capacity == options->capacity ? 0 : capacity);
    stage->shape.capacity = shape.capacity;
    stage->shape.error_rate = shape.error_rate;
}

static void take_count(struct bs_filter *filter, double keys) {
    struct bs_stage *stage = filter->row.stages;
    filter->estimate.is_needed = true;
    if (isinf(keys)) {
        bs_mark_full(stage, true);
    } else if (keys > (double)stage->shape.capacity && bs_may_be_just_full(&stage->shape, keys)) {
        bs_mark_full(stage, false);
        filter->estimate.excess = (int64_t)stage->count - (int64_t)keys;
    } else {
        stage->count = (uint64_t)keys;
    }
}

bitsift_status bs_read_guava_bits(const bitsift_stream *stream, uint8_t strategy,
                                  bitsift_options *options, void **contents) {
    const bitsift_options given = *options;
    BS_TRY(bs_classic_structure.create(options, contents));
    struct bs_filter *filter = *contents;
    struct bs_stage *stage = bs_newest_stage(filter);
    stage->shape.has_32_bit_indexes = strategy == STRATEGY_32_BIT;
    BS_TRY(bs_stream_read(stream, stage->bits.words, stage->shape.bytes));
    swap_bytes(stage->bits.words, stage->bits.words, stage->shape.bytes / 8);
    /* Guava saves no count, so it comes from the bits. */
    double keys = bs_measure(stage).keys;
    if (given.error_rate == 0 && !isinf(keys))
        fit_capacity(stage, options, given.capacity, (uint64_t)keys);
    take_count(filter, keys);
    options->flags &= given.flags | ~(uint32_t)BITSIFT_NO_GROW;
    return BITSIFT_OK;
}

bitsift_status bs_write_guava(const void *contents, const bitsift_stream *stream) {
    const struct bs_stage *stage = bs_newest_stage(contents);
    uint64_t words = stage->shape.bytes / 8, swapped[4 * BS_PAGE_WORDS];
    if (words > INT32_MAX)
        return BITSIFT_ERROR_TOO_LARGE;
    uint8_t header[HEADER_BYTES];
    uint32_t stored_words = __builtin_bswap32((uint32_t)words);
    header[0] = stage->shape.has_32_bit_indexes ? STRATEGY_32_BIT : STRATEGY_64_BIT;
    header[1] = (uint8_t)stage->shape.probes;
    memcpy(header + 2, &stored_words, sizeof stored_words);
    BS_TRY(bs_stream_write(stream, header, sizeof header));
    for (uint64_t at = 0, count; at < words; at += count) {
        count = bs_min(words - at, sizeof swapped / 8);
        swap_bytes(swapped, stage->bits.words + at, count);
        BS_TRY(bs_stream_write(stream, swapped, count * 8));
    }
    return BITSIFT_OK;
}

bitsift_status bs_count_as_guava(const void *contents, uint64_t *count) {
    const struct bs_filter *filter = contents;
    double keys = bs_measure(filter->row.stages).keys;
    for (size_t i = 1; i < filter->row.length; i++)
        keys += (double)filter->row.stages[i].count;
    if (isinf(keys))
        return BITSIFT_ERROR_FULL;
    *count = (uint64_t)keys;
    return BITSIFT_OK;
}
