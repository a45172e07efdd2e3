/* Searching text sixteen bytes at a time, inline. For the short fields of a record, a call of
 * memchr costs more than the search. These read past the end of the text, into its BUFFER_SLACK. */
#ifndef RECORDS_SCAN_H
#define RECORDS_SCAN_H

#include <stdint.h>
#include <string.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { PIECE_BYTES = 16 };

typedef uint8_t piece __attribute__((vector_size(PIECE_BYTES)));
typedef int8_t piece_matches __attribute__((vector_size(PIECE_BYTES))); /* from a comparison */

static inline piece piece_at(const char *text) {
    piece bytes;
    memcpy(&bytes, text, sizeof bytes);
    return bytes;
}

static inline piece piece_of(char byte) {
    return (piece){0} + (uint8_t)byte;
}

/* Bit i says whether byte i matched. */
static inline uint32_t mask_of(piece_matches matches) {
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)matches);
#else
    /* The multiplication gathers the top bits of eight bytes in its own top byte. */
    const uint64_t top_bits = 0x8080808080808080, gather = 0x0002040810204081;
    uint64_t halves[2];
    memcpy(halves, &matches, sizeof halves);
    return (uint32_t)((halves[0] & top_bits) * gather >> 56 |
                      (halves[1] & top_bits) * gather >> 56 << 8);
#endif
}

static inline uint32_t match_byte(const char *text, char byte) {
    return mask_of(piece_at(text) == (uint8_t)byte);
}

/* For a second pass over a text, which has left the nearest cache since the first. */
static inline void prefetch_after(const char *record) {
    enum { LEAD_BYTES = 1024, CACHE_LINE_BYTES = 64 };
    __builtin_prefetch(record + LEAD_BYTES);
    __builtin_prefetch(record + LEAD_BYTES + CACHE_LINE_BYTES);
}

/* The first byte like those that fill the piece, or `end`. */
static inline const char *find_byte_of(const char *at, const char *end, piece bytes) {
    for (; at < end; at += PIECE_BYTES) {
        uint32_t matches = mask_of(piece_at(at) == bytes);
        if (matches) {
            at += __builtin_ctz(matches);
            break;
        }
    }
    return at < end ? at : end;
}

static inline const char *find_byte(const char *at, const char *end, char byte) {
    return find_byte_of(at, end, piece_of(byte));
}

#endif
