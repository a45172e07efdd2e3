/* Puts together what a batch prints, so that it can go out in one write. Each call appends. */
#ifndef OUTPUT_GATHER_H
#define OUTPUT_GATHER_H

#include "bitsift.h"
#include "common/buffer.h"

/* The records whose answer is the wanted one. They lie in a text of `text_size` bytes, which has
 * BUFFER_SLACK readable bytes after it. */
void gather_selected(struct buffer *output, const bitsift_key *spans, const uint8_t *answers,
                     size_t count, size_t text_size, uint8_t wanted, char terminator);

/* A line with 1 or 0 for each answer. */
void gather_answers(struct buffer *output, const uint8_t *answers, size_t count, char terminator);

#endif
