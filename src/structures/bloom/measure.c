#include "structures/bloom/measure.h"

#include <math.h>

struct bs_measurement bs_measure_union(const struct bs_stage *a, const struct bs_stage *b) {
    const struct bs_shape *shape = &a->shape;
    const uint64_t *a_words = a->bits.words, *b_words = b->bits.words;
    size_t cache_lines = shape->bytes / BS_CACHE_LINE_BYTES;
    uint64_t set_bits = bs_kernel()->combine(BITSIFT_OR, a_words, b_words, NULL, cache_lines);
    for (size_t i = cache_lines * BS_LANES; i < bs_divide_up(shape->bytes, 8); i++)
        set_bits += bs_popcount(a_words[i] | b_words[i]);
    double bits = (double)shape->bytes * 8, fill = (double)set_bits / bits;
    return (struct bs_measurement){
        .set_bits = set_bits,
        .error_rate = shape->layout->measure_rate(shape, a_words, b_words, fill),
        .keys = floor(-log1p(-fill) * bits / shape->layout->bits_per_key(shape) + 0.5),
    };
}
