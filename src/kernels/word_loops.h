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

/* Most lines of prose have between one and two times this many edges. */
enum { EDGES_AT_ONCE = 12, WORD_STRETCH_BYTES = 2048, SHORT_WORD_BYTES = 16 };

/* It writes more than there are, so that the loop's end is easy to foresee. */
BS_INLINE void list_edges(uint64_t edges, size_t base, size_t *out) {
    do {
#pragma GCC unroll 12
        for (size_t i = 0; i < EDGES_AT_ONCE; i++) {
            *out++ = base + bs_lowest_bit(edges | UINT64_C(1) << 63);
            edges &= edges - 1;
        }
    } while (edges);
}

BS_INLINE uint64_t hash_word(const char *word, size_t size, bitsift_hash salts) {
    static const uint64_t ones_then_zeros[] = {UINT64_MAX, UINT64_MAX, 0, 0};
    if (__builtin_expect(size > SHORT_WORD_BYTES, 0))
        return bs_hash_xxh3(word, size, salts.low).low;
    uint64_t halves[2], masks[2];
    memcpy(halves, word, sizeof halves);
    memcpy(masks, (const char *)ones_then_zeros + SHORT_WORD_BYTES - size, sizeof masks);
    return bs_folded_product((halves[0] & masks[0]) ^ salts.low,
                             (halves[1] & masks[1]) ^ salts.high);
}

static size_t hash_words(const char *spelled, size_t size, bitsift_hash salts, uint64_t *hashes,
                         size_t *line_ends) {
    size_t edges[WORD_STRETCH_BYTES + EDGES_AT_ONCE + 1], edge_count = 0, count = 0;
    uint64_t is_in_word = 0;
    /* The byte after the text ends its last word. */
    for (size_t at = 0; at <= size;) {
        size_t end = bs_min(at + WORD_STRETCH_BYTES, size + 1);
        for (; at < end; at += BS_CACHE_LINE_BYTES) {
            uint64_t newlines = match_bytes(spelled + at, '\n');
            uint64_t letters = ~(newlines | match_bytes(spelled + at, 0));
            uint64_t changes = letters ^ (letters << 1 | is_in_word);
            is_in_word = letters >> 63;
            for (; line_ends && newlines; newlines &= newlines - 1)
                *line_ends++ =
                    count + (edge_count + bs_popcount(changes & (newlines ^ (newlines - 1)))) / 2;
            list_edges(changes, at, edges + edge_count);
            edge_count += bs_popcount(changes);
        }
        for (size_t i = 0; i + 1 < edge_count; i += 2)
            hashes[count++] = hash_word(spelled + edges[i], edges[i + 1] - edges[i], salts);
        if (is_in_word)
            edges[0] = edges[edge_count - 1];
        edge_count = is_in_word;
    }
    return count;
}

/* The minima of one group stay in registers while all the runs go by. */
static void find_minima(const bitsift_hash *runs, size_t count, const uint32_t *factors,
                        uint32_t *minima) {
    enum { VECTORS = BS_MINIMA_AT_ONCE * sizeof *minima / sizeof(vector) };
    vector least[VECTORS], multipliers[VECTORS];
    memset(least, UINT8_MAX, sizeof least);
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
