/* Part of loops.h: finding a text's words, and MinHash. Saved sets depend on what these give.
 *
 * A text is first spelled out, which similar/words.h describes. Its words are then found from the
 * edges in each cache line's mask of letters, and hashed with no branch on their lengths. */
#ifndef BS_WORD_LOOPS_H
#define BS_WORD_LOOPS_H

#include "kernels/text_loops.h"

/* Returns a bit for each byte that is not ASCII. */
BS_INLINE uint32_t spell_piece(const char *text, char *out) {
    text_piece bytes;
    memcpy(&bytes, text, sizeof bytes);
    text_piece lower = bytes | ('a' - 'A');
    text_piece stays = ((bytes >= '0') & (bytes <= '9')) | (bytes == '\n');
    bytes = (lower & (lower >= 'a') & (lower <= 'z')) | (bytes & stays);
    memcpy(out, &bytes, sizeof bytes);
    return ~match_range(text, 0, INT8_MAX);
}

static size_t spell_ascii(const char *text, size_t size, char *out) {
    size_t at = 0;
    for (; at + sizeof(text_piece) <= size; at += sizeof(text_piece)) {
        uint32_t others = spell_piece(text + at, out + at);
        if (others)
            return at + bs_lowest_bit(others);
    }
    char last[sizeof(text_piece)];
    memset(last, INT8_MIN, sizeof last);
    memcpy(last, text + at, size - at);
    return at + bs_lowest_bit(spell_piece(last, out + at));
}

enum { WORD_STRETCH_BYTES = 2048, SHORT_WORD_BYTES = 16 };

BS_INLINE uint64_t hash_short_word(const char *word, size_t size, bitsift_hash salts) {
    static const uint64_t ones_then_zeros[] = {UINT64_MAX, UINT64_MAX, 0, 0};
    uint64_t halves[2], masks[2];
    memcpy(halves, word, sizeof halves);
    memcpy(masks, (const char *)ones_then_zeros + SHORT_WORD_BYTES - size, sizeof masks);
    return bs_folded_product((halves[0] & masks[0]) ^ salts.low,
                             (halves[1] & masks[1]) ^ salts.high);
}

static uint64_t hash_word(const char *word, size_t size, bitsift_hash salts) {
    return size > SHORT_WORD_BYTES ? bs_hash_xxh3(word, size, salts.low).low
                                   : hash_short_word(word, size, salts);
}

/* Stops at a long word, and says how many came before. With a call in it, the loop would not keep
 * its variables in registers. */
__attribute__((noinline)) static size_t hash_short_words(const char *stretch, const uint32_t *edges,
                                                         size_t count, bitsift_hash salts,
                                                         uint64_t *hashes) {
    for (size_t i = 0; i < count; i++) {
        uint32_t start = edges[2 * i], size = edges[2 * i + 1] - start;
        if (size > SHORT_WORD_BYTES)
            return i;
        hashes[i] = hash_short_word(stretch + start, size, salts);
    }
    return count;
}

/* Lists where words start and end, for a stretch that does not start inside one. */
BS_INLINE size_t find_edges(const char *stretch, size_t size, uint32_t *edges, size_t words_before,
                            size_t **line_ends) {
    size_t count = 0;
    uint64_t is_in_word = 0;
    for (uint32_t at = 0; at < size; at += BS_CACHE_LINE_BYTES) {
        uint64_t newlines = match_bytes(stretch + at, '\n');
        uint64_t letters = ~(newlines | match_bytes(stretch + at, 0));
        uint64_t changes = letters ^ (letters << 1 | is_in_word);
        is_in_word = letters >> 63;
        for (; *line_ends && newlines; newlines &= newlines - 1)
            *(*line_ends)++ =
                words_before + (count + bs_popcount(changes & (newlines ^ (newlines - 1)))) / 2;
        list_set_bits(changes, at, edges + count);
        count += bs_popcount(changes);
    }
    return count;
}

static size_t hash_words(const char *spelled, size_t size, bitsift_hash salts, uint64_t *hashes,
                         size_t *line_ends) {
    uint32_t edges[WORD_STRETCH_BYTES + BS_CACHE_LINE_BYTES];
    size_t count = 0;
    for (const char *stretch = spelled, *end = spelled + size; stretch < end;) {
        size_t length = bs_min((size_t)(end - stretch), WORD_STRETCH_BYTES);
        size_t edge_count = find_edges(stretch, length, edges, count, &line_ends);
        size_t words = edge_count / 2;
        for (size_t i = 0; i < words; i++) {
            i += hash_short_words(stretch, edges + 2 * i, words - i, salts, hashes + count + i);
            if (i < words)
                hashes[count + i] =
                    hash_word(stretch + edges[2 * i], edges[2 * i + 1] - edges[2 * i], salts);
        }
        count += words;
        if (edge_count % 2) { /* the last word goes on to the stretch's end, or past it */
            const char *word = stretch + edges[edge_count - 1];
            size_t word_size = strcspn(word, "\n");
            hashes[count++] = hash_word(word, word_size, salts);
            stretch = word + word_size;
        } else {
            stretch += length;
        }
    }
    return count;
}

/* The minima of one group stay in registers while all the runs go by. */
static void find_minima(const bitsift_hash *runs, size_t count, const uint32_t *factors,
                        uint32_t *minima) {
    enum { VECTORS = BS_MINIMA_AT_ONCE * sizeof *minima / sizeof(vector) };
    vector least[VECTORS], multipliers[VECTORS];
    memcpy(least, minima, sizeof least);
    memcpy(multipliers, factors, sizeof multipliers);
    for (size_t run = 0; run < count; run++) {
        vector quarters = vector_of_hash(&runs[run]);
#pragma GCC unroll 7
        for (size_t i = 0; i < VECTORS; i++)
            least[i] = vector_least_products(least[i], quarters, multipliers[i]);
    }
    memcpy(minima, least, sizeof least);
}

#endif
