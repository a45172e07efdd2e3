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

static bitsift_status export_guava(const bitsift_set *set, const bitsift_stream *stream) {
    /* Guava hashes a key as it is, and so would deny one that is not in its normal form. */
    bitsift_key_kind kind = set->options.keys;
    bool changes_keys = (kind != BITSIFT_KEYS_TEXT && kind != BITSIFT_KEYS_INT) ||
                        (kind == BITSIFT_KEYS_TEXT && set->options.flags & BITSIFT_IGNORE_CASE);
    if (!bs_has_ability(set, BITSIFT_MATCHES_GUAVA) || set->allowlist.count || changes_keys)
        return BITSIFT_ERROR_UNSUPPORTED;
    return bs_write_guava(set->contents, stream);
}

bitsift_status bitsift_export_guava(const bitsift_set *set, const bitsift_stream *stream) {
    struct bs_access access;
    bitsift_status status = bs_begin_scan(set, &access);
    if (status == BITSIFT_OK)
        status = export_guava(set, stream);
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
