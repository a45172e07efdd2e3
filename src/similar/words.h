/* The words of a text, and their hashes.
 *
 * A text is first **spelled out**: its words get their case folded, line ends stay, and anything
 * else between words becomes one or more NULs. ASCII is spelled a vector at a time. */
#ifndef BS_WORDS_H
#define BS_WORDS_H

#include "kernels/kernels.h"
#include "similar/array.h"

/* It starts as all zeros, and reuses its memory from one text to the next. */
struct bs_words {
    BS_ARRAY(char) spelled;
    BS_ARRAY(uint64_t) hashes;
    /* These two only on request. For each line, the second has how many words end by its end. */
    BS_ARRAY(bitsift_key) lines;
    BS_ARRAY(size_t) line_ends;
};

bitsift_status bs_find_words(const bitsift_allocator *allocator, bitsift_key text, uint64_t seed,
                             bool wants_lines, struct bs_words *words);
void bs_release_words(const bitsift_allocator *allocator, struct bs_words *words);

/* Gives the next word from `*at` on, of which there must be one, and moves on past it. */
bitsift_key bs_next_spelled_word(const char **at);

#endif
