/* The public calls for other libraries' formats. The structures read and write the bytes. */
#include "structures/exchange.h"

#include "set/set.h"
#include "structures/options.h"

bitsift_status bitsift_import_guava(const bitsift_stream *stream, const bitsift_options *given,
                                    bitsift_set **set) {
    bitsift_options options;
    *set = NULL;
    BS_TRY(bs_read_options_as(BITSIFT_CLASSIC, given, &options));
    if (!given || given->funnel == BITSIFT_FUNNEL_AUTO)
        return BITSIFT_ERROR_ARGUMENT;
    uint8_t strategy;
    BS_TRY(bs_read_guava_header(stream, &options, &strategy));
    BS_TRY(bs_set_new(&options, set));
    return bs_set_finish(bs_read_guava_bits(stream, strategy, &(*set)->options, &(*set)->contents),
                         set);
}

/* Guava hashes a key as it is, and so would deny one that is not in its normal form. */
static const char *obstacle_to_guava(const bitsift_set *set) {
    if (!bs_has_ability(set, BITSIFT_MATCHES_GUAVA))
        return "structure";
    if (bs_region_count(set) > 1)
        return "stages";
    if (set->allowlist.count)
        return "allowed";
    if (set->options.keys == BITSIFT_KEYS_TEXT)
        return set->options.flags & BITSIFT_IGNORE_CASE ? "ignore_case" : NULL;
    return set->options.keys == BITSIFT_KEYS_INT ? NULL : "keys";
}

bitsift_status bitsift_export_guava(const bitsift_set *set, const bitsift_stream *stream) {
    struct bs_access access;
    bitsift_status status = bs_begin_scan(set, &access);
    if (status == BITSIFT_OK)
        status = obstacle_to_guava(set) ? BITSIFT_ERROR_UNSUPPORTED
                                        : bs_write_guava(set->contents, stream);
    return bs_end(&access, status);
}

bitsift_status bitsift_approximate_count(const bitsift_set *set, uint64_t *count) {
    struct bs_access access;
    bitsift_status status = bs_begin_scan(set, &access);
    if (status == BITSIFT_OK && !bs_has_ability(set, BITSIFT_MATCHES_GUAVA))
        status = BITSIFT_ERROR_UNSUPPORTED;
    if (status == BITSIFT_OK)
        status = bs_count_as_guava(set->contents, count);
    return bs_end(&access, status);
}

bitsift_status bitsift_import_redisbloom(const bitsift_stream *stream, const bitsift_options *given,
                                         bitsift_set **set) {
    bitsift_options options;
    *set = NULL;
    BS_TRY(bs_read_options_as(BITSIFT_REDISBLOOM, given, &options));
    BS_TRY(bs_set_new(&options, set));
    return bs_set_finish(bs_read_redisbloom(stream, &(*set)->options, &(*set)->contents), set);
}

/* ---- The bitmap's formats ---- */

static bitsift_status import_bitmap(bs_bitmap_reader *read, const bitsift_stream *stream,
                                    const bitsift_options *given, bitsift_set **made) {
    bitsift_options options;
    *made = NULL;
    BS_TRY(bs_read_options_as(BITSIFT_BITMAP, given, &options));
    BS_TRY(bs_set_new(&options, made));
    bitsift_set *set = *made;
    bitsift_status status = set->structure->create(&set->options, &set->contents);
    return bs_set_finish(status < 0 ? status : read(stream, bitsift_bitmap_of(set)), made);
}

static bitsift_status export_bitmap(bs_bitmap_writer *write, const bitsift_set *set,
                                    const bitsift_stream *stream) {
    struct bs_access access;
    bitsift_status status = bs_begin_read(set, &access);
    if (status == BITSIFT_OK) {
        const bitsift_bitmap *bitmap = bitsift_bitmap_of(access.set);
        status = bitmap ? write(bitmap, stream) : BITSIFT_ERROR_UNSUPPORTED;
    }
    return bs_end(&access, status);
}

bitsift_status bitsift_import_bitset(const bitsift_stream *stream, const bitsift_options *options,
                                     bitsift_set **set) {
    return import_bitmap(bs_read_bitset, stream, options, set);
}

bitsift_status bitsift_export_bitset(const bitsift_set *set, const bitsift_stream *stream) {
    return export_bitmap(bs_write_bitset, set, stream);
}

bitsift_status bitsift_import_roaring(const bitsift_stream *stream, const bitsift_options *options,
                                      bitsift_set **set) {
    return import_bitmap(bs_read_roaring, stream, options, set);
}

bitsift_status bitsift_export_roaring(const bitsift_set *set, const bitsift_stream *stream) {
    return export_bitmap(bs_write_roaring, set, stream);
}

bitsift_status bitsift_import_roaring64(const bitsift_stream *stream,
                                        const bitsift_options *options, bitsift_set **set) {
    return import_bitmap(bs_read_roaring64, stream, options, set);
}

bitsift_status bitsift_export_roaring64(const bitsift_set *set, const bitsift_stream *stream) {
    return export_bitmap(bs_write_roaring64, set, stream);
}

bitsift_status bitsift_import_redis_bitmap(const bitsift_stream *stream,
                                           const bitsift_options *options, bitsift_set **set) {
    return import_bitmap(bs_read_redis_bitmap, stream, options, set);
}

bitsift_status bitsift_export_redis_bitmap(const bitsift_set *set, const bitsift_stream *stream) {
    return export_bitmap(bs_write_redis_bitmap, set, stream);
}

/* ---- All of them ---- */

const bitsift_format bitsift_formats[] = {
    {"guava", "a Guava filter", bitsift_import_guava, bitsift_export_guava, 0},
    {"bitset", "a BitSet", bitsift_import_bitset, bitsift_export_bitset, 31},
    {"roaring", "a 32-bit Roaring bitmap", bitsift_import_roaring, bitsift_export_roaring, 32},
    {"roaring64", "a 64-bit Roaring bitmap", bitsift_import_roaring64, bitsift_export_roaring64,
     63},
    {"redis-bitmap", "a Redis bitmap", bitsift_import_redis_bitmap, bitsift_export_redis_bitmap,
     32},
    {"redisbloom", "a filter from RedisBloom", bitsift_import_redisbloom, NULL, 0},
};

const char *bitsift_export_obstacle(const bitsift_set *set, const bitsift_format *format) {
    if (!format->value_bits)
        return obstacle_to_guava(set);
    const bitsift_bitmap *bitmap = bitsift_bitmap_of((bitsift_set *)set);
    if (!bitmap)
        return "structure";
    return bitsift_bitmap_length(bitmap) > UINT64_C(1) << format->value_bits ? "range" : NULL;
}
