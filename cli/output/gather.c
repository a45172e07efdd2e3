#include "output/gather.h"

#include <string.h>

enum { PREFETCH_BYTES = 1024 };

/* Whether a record is wanted is as good as random, so a branch on it would often be mispredicted.
 * It is faster to copy every record, and to move on past it only if it is wanted. */
void gather_selected(struct buffer *output, const bitsift_key *spans, const uint8_t *answers,
                     size_t count, size_t text_size, uint8_t wanted, char terminator) {
    reserve(output, output->size + text_size);
    char *out = output->bytes + output->size;
    for (size_t i = 0; i < count; i++) {
        bitsift_key span = spans[i];
        /* The set's cache lines have pushed both texts out of the nearest cache. */
        __builtin_prefetch((const char *)span.data + PREFETCH_BYTES);
        __builtin_prefetch(out + PREFETCH_BYTES);
        if (span.size <= BUFFER_SLACK)
            memcpy(out, span.data, BUFFER_SLACK); /* a fixed size becomes a few vector moves */
        else
            memcpy(out, span.data, span.size);
        out[span.size] = terminator;
        size_t all_ones_if_wanted = -(size_t)(answers[i] == wanted);
        out += (span.size + 1) & all_ones_if_wanted;
    }
    output->size = (size_t)(out - output->bytes);
}

void gather_answers(struct buffer *output, const uint8_t *answers, size_t count, char terminator) {
    reserve(output, output->size + 2 * count);
    for (size_t i = 0; i < count; i++) {
        output->bytes[output->size++] = answers[i] ? '1' : '0';
        output->bytes[output->size++] = terminator;
    }
}
