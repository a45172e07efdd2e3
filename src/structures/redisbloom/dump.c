/* Reads the chunks of BF.SCANDUMP: a header that describes each sub-filter, and then their bits.
 *
 * The header has no mark of its own, no version and no checksum. So it is recognised by its numbers
 * agreeing with one another, as RedisBloom also demands of it. */
#include "structures/exchange.h"

#include "base/status.h"
#include "base/stream.h"
#include "structures/bloom/filter.h"
#include "structures/bloom/measure.h"
#include "structures/redisbloom/redisbloom.h"
#include "structures/solve.h"

#include <math.h>

struct __attribute__((packed)) chain {
    uint64_t count;
    uint32_t sub_filters, flags, growth;
};

struct __attribute__((packed)) sub_filter {
    uint64_t bytes, bits, count;
    double error_rate, bits_per_key;
    uint32_t hashes;
    uint64_t capacity;
    uint8_t exponent; /* unless it is 0, only 2^exponent bits are in use, as up to version 2.0 */
};

_Static_assert(sizeof(struct chain) == 20 && sizeof(struct sub_filter) == 53,
               "these structs are the bytes of the header");

enum { HAS_64_BIT_HASH = 4, IS_NONSCALING = 8, KNOWN_FLAGS = 15 };

/* RedisBloom takes no looser rate. */
static const double loosest_rate = 0.25;

struct header {
    struct chain chain;
    struct sub_filter sub_filters[BITSIFT_MAX_IMPORTED_STAGES];
    uint64_t data_bytes;
};

/* ---- The header ---- */

static uint64_t header_bytes(const struct header *header) {
    return sizeof(struct chain) + header->chain.sub_filters * sizeof(struct sub_filter);
}

/* The smallest filters of version 2.0 have fewer bits than the one word that holds them. */
static uint64_t used_bytes(const struct sub_filter *sub_filter) {
    return sub_filter->exponent ? (UINT64_C(1) << sub_filter->exponent) / 8 : sub_filter->bytes;
}

static bool has_sound_size(const struct sub_filter *sub_filter) {
    if (sub_filter->bytes > BITSIFT_MAX_BYTES || sub_filter->exponent > 63)
        return false;
    uint64_t used = used_bytes(sub_filter);
    bool is_padded = used < sizeof(uint64_t) && sub_filter->bytes == sizeof(uint64_t);
    if (used == 0 || (used != sub_filter->bytes && !is_padded))
        return false;
    return sub_filter->bits == sub_filter->bytes * 8 || (sub_filter->exponent && !sub_filter->bits);
}

static bool is_sound(const struct sub_filter *sub_filter) {
    bool has_rate = sub_filter->error_rate > 0 && sub_filter->error_rate < 1;
    /* They are the bits a key times ln 2, rounded up. The slack is for the last digit of that. */
    double rounding = sub_filter->hashes - sub_filter->bits_per_key * BS_LN2;
    bool has_hashes = sub_filter->hashes > 0 && rounding > -1e-9 && rounding < 1 + 1e-9;
    /* Each key that was counted has set a bit. A larger count would have the filter grow by it. */
    return has_rate && has_hashes && has_sound_size(sub_filter) &&
           sub_filter->count <= sub_filter->bytes * 8;
}

static bitsift_status read_header_part(const bitsift_stream *stream, void *into, size_t size) {
    bitsift_status status = bs_stream_read(stream, into, size);
    return status == BITSIFT_ERROR_DAMAGED ? BITSIFT_ERROR_FORMAT : status;
}

static bitsift_status read_header(const bitsift_stream *stream, struct header *header) {
    const struct chain *chain = &header->chain;
    BS_TRY(read_header_part(stream, &header->chain, sizeof *chain));
    if (chain->sub_filters == 0 || chain->flags & ~(uint32_t)KNOWN_FLAGS)
        return BITSIFT_ERROR_FORMAT;
    uint64_t count = 0;
    bool is_supported = chain->flags & HAS_64_BIT_HASH;
    header->data_bytes = 0;
    for (size_t i = 0; i < chain->sub_filters; i++) {
        if (i == BITSIFT_MAX_IMPORTED_STAGES)
            return BITSIFT_ERROR_UNSUPPORTED;
        struct sub_filter *sub_filter = &header->sub_filters[i];
        BS_TRY(read_header_part(stream, sub_filter, sizeof *sub_filter));
        if (!is_sound(sub_filter))
            return BITSIFT_ERROR_FORMAT;
        is_supported &= sub_filter->hashes <= BITSIFT_MAX_HASHES;
        count += sub_filter->count;
        header->data_bytes += sub_filter->bytes;
    }
    if (count != chain->count)
        return BITSIFT_ERROR_FORMAT;
    return is_supported ? BITSIFT_OK : BITSIFT_ERROR_UNSUPPORTED;
}

bool bs_is_redisbloom_dump(const bitsift_stream *stream) {
    struct header header;
    return read_header(stream, &header) == BITSIFT_OK &&
           stream->length == header_bytes(&header) + header.data_bytes;
}

bitsift_status bitsift_redisbloom_dump_size(const void *bytes, size_t header_size, uint64_t *size) {
    bitsift_key unread = {bytes, header_size};
    bitsift_stream stream = bitsift_memory_stream(&unread);
    struct header header;
    BS_TRY(read_header(&stream, &header));
    if (unread.size)
        return BITSIFT_ERROR_FORMAT;
    *size = header_bytes(&header) + header.data_bytes;
    return BITSIFT_OK;
}

/* ---- The stage for new keys ---- */

/* The capacity is believed only as far as the bits bear it out, so that a small dump cannot ask for
 * a large stage. */
static uint64_t room_in(const struct sub_filter *last) {
    uint64_t capacity = bs_min(last->capacity, last->bytes * 8 / last->hashes);
    return capacity - bs_min(last->count, capacity);
}

static void fill_in_options(const struct header *header, bitsift_options *options) {
    const struct chain *chain = &header->chain;
    bool is_nonscaling = chain->flags & IS_NONSCALING;
    if (is_nonscaling)
        options->flags |= BITSIFT_NO_GROW;
    /* A filter that may grow gave its first sub-filter half the rate that it was asked for. */
    double asked_rate = header->sub_filters[0].error_rate * (is_nonscaling ? 1 : 2);
    if (options->error_rate == 0)
        options->error_rate = fmax(fmin(asked_rate, loosest_rate), BITSIFT_MIN_ERROR_RATE);
    if (!options->capacity) {
        options->capacity = chain->count + room_in(&header->sub_filters[chain->sub_filters - 1]);
        /* That room may be all but used up, so most of the rate is kept for later stages. */
        if (!(options->flags & BITSIFT_NO_GROW))
            options->flags |= BITSIFT_CAPACITY_GUESS;
    }
    options->capacity = bs_max(options->capacity, bs_max(chain->count, 1));
}

static bitsift_status plan_stage_after(const struct header *header, bitsift_options options,
                                       struct bs_shape *shape) {
    if (header->data_bytes >= bs_byte_limit(&options))
        return BITSIFT_ERROR_TOO_LARGE;
    options.max_bytes = bs_byte_limit(&options) - header->data_bytes;
    options.capacity = bs_max(options.capacity - header->chain.count, 1);
    return bs_plan_stage_for_new_keys(options, shape);
}

/* A stage has room for at least one key, which a filter that was full must not take. */
static void close_newest_stage(struct bs_filter *filter) {
    bs_mark_full(bs_newest_stage(filter), false);
    filter->estimate.excess = (int64_t)bs_newest_stage(filter)->count;
}

/* ---- The bits ---- */

static bitsift_status read_stage(const bitsift_stream *stream, const struct sub_filter *sub_filter,
                                 struct bs_filter *filter) {
    struct bs_shape shape = {.layout = &bs_imported_layout,
                             .is_imported = true,
                             .bytes = used_bytes(sub_filter),
                             .probes = sub_filter->hashes,
                             .capacity = sub_filter->count};
    BS_TRY(bs_row_append(&filter->row, &shape));
    struct bs_stage *stage = bs_newest_stage(filter);
    uint64_t padding;
    BS_TRY(bs_stream_read(stream, stage->bits.words, shape.bytes));
    BS_TRY(bs_stream_read(stream, &padding, sub_filter->bytes - shape.bytes));
    stage->count = sub_filter->count;
    stage->shape.error_rate = bs_measure(stage).error_rate;
    return BITSIFT_OK;
}

bitsift_status bs_read_redisbloom(const bitsift_stream *stream, bitsift_options *options,
                                  void **contents) {
    struct header header;
    BS_TRY(read_header(stream, &header));
    if (stream->length && stream->length < header_bytes(&header) + header.data_bytes)
        return BITSIFT_ERROR_DAMAGED;
    fill_in_options(&header, options);
    struct bs_shape for_new_keys;
    BS_TRY(plan_stage_after(&header, *options, &for_new_keys));

    BS_TRY(bs_redisbloom_structure.create_blank(options, contents));
    for (size_t i = 0; i < header.chain.sub_filters; i++)
        BS_TRY(read_stage(stream, &header.sub_filters[i], *contents));
    BS_TRY(bs_stream_require_end(stream));
    BS_TRY(bs_row_append(*contents, &for_new_keys));
    if (options->flags & BITSIFT_NO_GROW && options->capacity == header.chain.count)
        close_newest_stage(*contents);
    return BITSIFT_OK;
}
