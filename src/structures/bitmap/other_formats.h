/* Any bytes are a string of bits, so a file of another format would give wrong values in silence.
 */
#ifndef BS_OTHER_FORMATS_H
#define BS_OTHER_FORMATS_H

#include "bitsift.h"

/* Bytes that can be read in any order. */
struct bs_data {
    uint64_t size;
    uint8_t (*byte_at)(struct bs_data *data, uint64_t offset);
};

/* BITSIFT_ERROR_FORMAT if the data is a file of a format that people mistake for plain bits. Bits
 * that only start as such a file does are passed. It allocates as `like` does. */
bitsift_status bs_require_plain_bits(struct bs_data *data, const bitsift_bitmap *like);

#endif
