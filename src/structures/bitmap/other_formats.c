#include "structures/bitmap/other_formats.h"

#include "structures/bitmap/bitmap.h"
#include "structures/exchange.h"

/* Little-endian. Bytes past the end count as zeros. */
static uint64_t number_at(struct bs_data *data, uint64_t offset, unsigned bytes) {
    uint64_t number = 0;
    for (unsigned i = 0; i < bytes && offset + i < data->size; i++)
        number |= (uint64_t)data->byte_at(data, offset + i) << 8 * i;
    return number;
}

static bool has_text_at(struct bs_data *data, uint64_t offset, const char *text) {
    for (; *text; text++)
        if (number_at(data, offset++, 1) != (uint8_t)*text)
            return false;
    return true;
}

struct cursor {
    struct bs_data *data;
    uint64_t offset;
};

static ptrdiff_t read_data(void *context, void *buffer, size_t size) {
    struct cursor *cursor = context;
    size = bs_min(size, cursor->data->size - cursor->offset);
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)buffer)[i] = cursor->data->byte_at(cursor->data, cursor->offset++);
    return (ptrdiff_t)size;
}

static bitsift_stream stream_of(struct cursor *cursor) {
    return (bitsift_stream){.read = read_data, .context = cursor, .length = cursor->data->size};
}

/* ---- Sets ---- */

static bitsift_status refuse_roaring(struct bs_data *data, const bitsift_bitmap *like) {
    static bs_bitmap_reader *const readers[] = {bs_read_roaring, bs_read_roaring64,
                                                bs_read_old_java_roaring64};
    /* A 64-bit bitmap with no values is all zeros, and so are plain bits with none. */
    if (number_at(data, 0, 8) == 0)
        return BITSIFT_OK;
    for (size_t i = 0; i < sizeof readers / sizeof *readers; i++) {
        bitsift_bitmap values = bs_bitmap_like(like);
        bitsift_stream stream = stream_of(&(struct cursor){data, 0});
        bitsift_status status = readers[i](&stream, &values);
        bitsift_bitmap_clear_all(&values);
        if (status == BITSIFT_ERROR_MEMORY)
            return status;
        if (status != BITSIFT_ERROR_FORMAT && status != BITSIFT_ERROR_DAMAGED)
            return BITSIFT_ERROR_FORMAT;
    }
    return BITSIFT_OK;
}

static bool is_filter(struct bs_data *data) {
    bitsift_stream guava = stream_of(&(struct cursor){data, 0});
    bitsift_stream redisbloom = stream_of(&(struct cursor){data, 0});
    return bs_is_guava_filter(&guava) || bs_is_redisbloom_dump(&redisbloom) ||
           has_text_at(data, 0, "*4\r\n$12\r\nBF.LOADCHUNK\r\n");
}

/* It has two copies of its root. */
static bool is_saved_set(struct bs_data *data) {
    static const char magic[] = "\211BSF\r\n\032\n";
    return has_text_at(data, 0, magic) && has_text_at(data, 4096, magic);
}

/* As an ObjectOutputStream writes a BitSet. */
static bool is_java_object(struct bs_data *data) {
    return number_at(data, 0, 4) == 0x0500edac && has_text_at(data, 8, "java.util.BitSet");
}

/* ---- Compressed data, by its framing, as the library unpacks nothing ---- */

static bool is_gzip(struct bs_data *data) {
    enum { HEADER_BYTES = 10, LEAST_BYTES = 20, UNKNOWN_SYSTEM = 255 };
    uint64_t flags = number_at(data, 3, 1), level = number_at(data, 8, 1);
    uint64_t system = number_at(data, 9, 1);
    if (!has_text_at(data, 0, "\x1f\x8b\x08") || data->size < LEAST_BYTES || flags >= 32 ||
        (level != 0 && level != 2 && level != 4) || (system > 19 && system != UNKNOWN_SYSTEM))
        return false;
    /* Without further fields, the first block follows. A stored one gives its length twice. */
    uint64_t block_type = number_at(data, HEADER_BYTES, 1) >> 1 & 3;
    uint64_t lengths = number_at(data, HEADER_BYTES + 1, 2) ^ number_at(data, HEADER_BYTES + 3, 2);
    return flags > 1 || (block_type != 3 && (block_type != 0 || lengths == 0xffff));
}

/* Where the frame that starts at `at` ends, or 0 if none does. */
static uint64_t end_of_zstd_frame(struct bs_data *data, uint64_t at) {
    enum { REPEATED_BYTE = 1, RESERVED = 3 };
    uint64_t magic = number_at(data, at, 4), flags = number_at(data, at + 4, 1);
    if (magic >> 4 == 0x184d2a5)
        return at + 8 + number_at(data, at + 4, 4);
    if (magic != 0xfd2fb528)
        return 0;
    bool has_window = !(flags & 32), has_checksum = flags & 4;
    uint64_t size_bytes = flags >> 6 ? 1U << (flags >> 6) : !has_window;
    at += 5 + has_window + (1U << (flags & 3) >> 1) + size_bytes;
    while (at < data->size) {
        uint64_t block = number_at(data, at, 3), type = block >> 1 & 3;
        if (type == RESERVED)
            return 0;
        at += 3 + (type == REPEATED_BYTE ? 1 : block >> 3);
        if (block & 1)
            return at + (has_checksum ? 4 : 0);
    }
    return 0;
}

static bool is_zstd(struct bs_data *data) {
    uint64_t at = end_of_zstd_frame(data, 0);
    while (at && at < data->size)
        at = end_of_zstd_frame(data, at);
    return at && at == data->size;
}

static bool is_xz(struct bs_data *data) {
    return has_text_at(data, 0, "\3757zXZ") && has_text_at(data, data->size - 2, "YZ");
}

/* Its last 80 bits, before up to seven that fill the byte, are a mark and a checksum. */
static bool is_bzip2(struct bs_data *data) {
    if (!has_text_at(data, 0, "BZh") || data->size < 14)
        return false;
    uint64_t end = __builtin_bswap64(number_at(data, data->size - 11, 8));
    for (unsigned padding = 0; padding < 8; padding++)
        if (end << (8 - padding) >> 16 == 0x177245385090)
            return true;
    return false;
}

bitsift_status bs_require_plain_bits(struct bs_data *data, const bitsift_bitmap *like) {
    if (is_filter(data) || is_saved_set(data) || is_java_object(data) || is_gzip(data) ||
        is_zstd(data) || is_xz(data) || is_bzip2(data))
        return BITSIFT_ERROR_FORMAT;
    return refuse_roaring(data, like);
}
