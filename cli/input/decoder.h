/* A decoder unpacks one compression format, from bytes in memory to bytes in memory. The reading,
 * the waiting and the messages are the same for all, and are in decoders.c.
 *
 * A new decoder is one file that defines a struct decoder, and a row in decoders.c. */
#ifndef INPUT_DECODER_H
#define INPUT_DECODER_H

#include "bitsift.h"
#include "input/source.h"

struct decoder {
    const char *name;   /* for messages */
    const char *suffix; /* of the names of the files that it unpacks */
    /* A guess at the packed size of a line. A set is sized from it when -n is not given. */
    unsigned bytes_per_line;

    /* Returns the state that the other functions take. */
    void *(*open)(void);
    /* Appends up to `size` bytes to `text`, which has room for them, and moves `packed` on past
     * what it used. It appends nothing only if it has used all of `packed`. Returns false at
     * damage, but not before it has given all the text that comes before the damage. */
    bool (*decode)(void *state, bitsift_key *packed, struct buffer *text, size_t size);
    /* Whether the packed data would be cut short if it ended here. */
    bool (*needs_more)(const void *state);
    void (*close)(void *state);
};

/* NULL if the file is not compressed. */
const struct decoder *decoder_for(const char *path);

/* A source of the unpacked bytes. It takes `packed` over, and closes it in the end. */
struct source *open_decoded_source(const struct decoder *decoder, struct source *packed);

#endif
