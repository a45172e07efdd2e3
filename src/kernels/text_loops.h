/* Part of loops.h: finding line ends, and URLs that need no normalising. */
#ifndef BS_TEXT_LOOPS_H
#define BS_TEXT_LOOPS_H

#include "kernels/kernels.h"

#include <string.h>

enum { STRETCH_BYTES = 4096, PREFETCH_BYTES = 4096, INTO_SECOND_LEVEL = 2 };

/* Finds the terminators in up to STRETCH_BYTES bytes. `ends` needs two spare entries. */
BS_INLINE size_t find_ends(const char *text, size_t size, char terminator, uint16_t *ends) {
    const uint64_t stop = UINT64_C(1) << 63;
    size_t count = 0, at = 0;
    for (; at + BS_CACHE_LINE_BYTES <= size; at += BS_CACHE_LINE_BYTES) {
        /* The processor's own prefetch stops at each page of a mapped file. The second-level
         * cache can wait for more lines at once than the first. */
        __builtin_prefetch(text + at + PREFETCH_BYTES, 0, INTO_SECOND_LEVEL);
        uint64_t matches = match_bytes(text + at, terminator);
        uint16_t *end = ends + count;
        count += bs_popcount(matches);
        /* This writes two ends at a time, whether they are there or not. With lines of about 64
         * bytes the loop then runs once, and no branch depends on the text. */
        do {
            *end++ = (uint16_t)(at + bs_lowest_bit(matches | stop));
            matches &= matches - 1;
            *end++ = (uint16_t)(at + bs_lowest_bit(matches | stop));
            matches &= matches - 1;
        } while (matches);
    }
    for (; at < size; at++)
        if (text[at] == terminator)
            ends[count++] = (uint16_t)at;
    return count;
}

static size_t split_lines(const char *text, size_t size, char terminator, bitsift_key *lines,
                          size_t capacity) {
    uint16_t ends[STRETCH_BYTES + 2];
    size_t count = 0, start = 0;
    for (size_t at = 0; at < size && count < capacity; at += STRETCH_BYTES) {
        size_t found = find_ends(text + at, bs_min(size - at, STRETCH_BYTES), terminator, ends);
        found = bs_min(found, capacity - count);
        for (size_t i = 0; i < found; i++) {
            lines[count++] = (bitsift_key){text + start, at + ends[i] - start};
            start = at + ends[i] + 1;
        }
    }
    return count;
}

/* Whether bs_normalise would surely leave this URL as it is: an http or https one with a plain host
 * that ends at a slash in the first two pieces, no fragment, and no space after it. */
BS_INLINE bool is_plain_url(const char *text, size_t size) {
    if (size < BS_HASH_PIECE_BYTES)
        return false;
    /* The length of the scheme, or 0 for another. A branch here would be mispredicted on a mix. */
    unsigned scheme = 7U * (memcmp(text, "http", 4) == 0 && memcmp(text + 3, "p://", 4) == 0) +
                      8U * (memcmp(text, "https://", 8) == 0);
    size_t last = size - BS_HASH_PIECE_BYTES, second = bs_min(last, BS_HASH_PIECE_BYTES);
    uint64_t slashes = match_range(text, '/', '/') | (uint64_t)match_range(text + second, '/', '/')
                                                         << second;
    /* The range holds the capitals, and the marks of a port, a query and a user. */
    uint64_t marks = match_range(text, ':', 'Z') | (uint64_t)match_range(text + second, ':', 'Z')
                                                       << second;
    slashes >>= scheme;
    uint64_t up_to_first_slash = slashes ^ (slashes - 1);
    bool has_plain_host = slashes && !((marks >> scheme) & up_to_first_slash);
    uint32_t fragments = match_range(text, '#', '#') | match_range(text + second, '#', '#') |
                         match_range(text + last, '#', '#');
    /* Those three pieces cover a URL of up to 96 bytes. */
    if (size > 96) {
        for (size_t at = 2 * BS_HASH_PIECE_BYTES; at < last; at += BS_HASH_PIECE_BYTES)
            fragments |= match_range(text + at, '#', '#');
    }
    return scheme && has_plain_host && !fragments && (uint8_t)text[size - 1] > ' ';
}

__attribute__((flatten)) static size_t count_plain_urls(const bitsift_key *keys, size_t count) {
    size_t plain = 0;
    while (plain < count && is_plain_url(keys[plain].data, keys[plain].size))
        plain++;
    return plain;
}

#endif
