/* Part of loops.h: the intersection and the union of two sorted lists.
 *
 * A plain merge either mispredicts a branch at each step or waits for each comparison. These loops
 * take the runs of the shorter list, and place each in the longer one with a single comparison of
 * 32 halfwords. One placing does not wait for the one before, and runs that meet are the rare case.
 */
#ifndef BS_LIST_LOOPS_H
#define BS_LIST_LOOPS_H

#include "kernels/kernels.h"

#include <string.h>

enum { BLOCK_ITEMS = BS_LIST_SLACK };

/* Copies less than a block, and fills the rest of the block with ones. */
BS_INLINE void pad_halfwords(const uint16_t *items, size_t size, uint16_t *padded) {
#ifdef __AVX512BW__
    uint32_t wanted = (UINT32_C(1) << size) - 1;
    _mm512_storeu_si512(padded, _mm512_mask_loadu_epi16(_mm512_set1_epi16(-1), wanted, items));
#else
    memset(padded, 0xff, BLOCK_ITEMS * sizeof *padded);
    memcpy(padded, items, size * sizeof *padded);
#endif
}

/* A search for rising values in a list. */
struct finder {
    const uint16_t *items; /* at least a block of them */
    size_t size, block, last_block;
};

BS_INLINE struct finder start_finding(struct bs_list list, uint16_t padded[BLOCK_ITEMS]) {
    if (list.size >= BLOCK_ITEMS)
        return (struct finder){list.items, list.size, 0, list.size - BLOCK_ITEMS};
    pad_halfwords(list.items, list.size, padded);
    return (struct finder){padded, list.size, 0, 0};
}

/* How many of the items are below the value. */
BS_INLINE size_t find_place(struct finder *finder, unsigned value) {
    while (finder->items[finder->block + BLOCK_ITEMS - 1] < value) {
        if (finder->block == finder->last_block)
            return finder->size;
        finder->block = bs_min(finder->block + BLOCK_ITEMS, finder->last_block);
    }
    return finder->block + count_halfwords_below(finder->items + finder->block, value);
}

struct intersection {
    struct bs_list many;
    uint16_t *runs;
    struct bs_list_result result;
};

/* Adds what a run shares with those of the longer list, none of which before `place` reach it. */
__attribute__((noinline)) static void add_overlaps(struct intersection *both, size_t place,
                                                   unsigned first, unsigned last) {
    struct bs_list many = both->many;
    struct bs_list_result *result = &both->result;
    for (; place < many.size && many.items[place] <= last; place += many.width) {
        unsigned start = (unsigned)bs_max(first, many.items[place]);
        unsigned end = (unsigned)bs_min(last, many.items[place + many.width - 1]);
        result->shared += end - start + 1;
        if (!both->runs)
            continue;
        if (result->size == 0 || both->runs[result->size - 1] + 1U != start) {
            both->runs[result->size] = (uint16_t)start;
            result->size += 2;
        }
        both->runs[result->size - 1] = (uint16_t)end;
    }
}

/* Each caller gets a copy that is made for its widths. */
BS_INLINE void intersect_with(struct intersection *both, struct bs_list few, size_t few_width,
                              size_t many_width) {
    uint16_t padded[BLOCK_ITEMS];
    struct finder finder = start_finding(both->many, padded);
    const uint16_t *run = few.items, *end = run + few.size;
    for (size_t start = 0; run != end; start = bs_min(start + BLOCK_ITEMS, finder.last_block)) {
        const uint16_t *block = finder.items + start;
        for (unsigned top = block[BLOCK_ITEMS - 1]; run != end && *run <= top; run += few_width) {
            if (few_width == 1 && many_width == 1 &&
                __builtin_expect(!match_tags((const uint8_t *)block, *run), 1))
                continue;
            size_t place = count_halfwords_below(block, *run) / many_width * many_width;
            if (__builtin_expect(block[place] <= run[few_width - 1], 0))
                add_overlaps(both, start + place, run[0], run[few_width - 1]);
        }
        if (start == finder.last_block)
            return;
    }
}

static struct bs_list_result intersect_lists(struct bs_list a, struct bs_list b, uint16_t *runs) {
    struct bs_list few = a.size < b.size ? a : b, many = a.size < b.size ? b : a;
    struct intersection both = {.many = many, .runs = runs};
    if (few.width == 1 && many.width == 1)
        intersect_with(&both, few, 1, 1);
    else if (many.width == 1)
        intersect_with(&both, few, 2, 1);
    else
        intersect_with(&both, few, few.width, 2);
    return both.result;
}

/* Copies whole blocks where the list has them, as a copy of a fixed size needs no branch. */
BS_INLINE void copy_items(const struct finder *finder, size_t from, size_t to, uint16_t *out) {
    for (; from <= finder->last_block; from += BLOCK_ITEMS, out += BLOCK_ITEMS) {
        memcpy(out, finder->items + from, BLOCK_ITEMS * sizeof *out);
        if (to - from <= BLOCK_ITEMS)
            return;
    }
    pad_halfwords(finder->items + from, to - from, out);
}

static struct bs_list_result unite_values(struct bs_list few, struct bs_list many, uint16_t *out) {
    uint16_t padded[BLOCK_ITEMS];
    struct finder finder = start_finding(many, padded);
    size_t size = 0, copied = 0;
    for (size_t i = 0; i < few.size; i++) {
        size_t place = find_place(&finder, few.items[i]);
        copy_items(&finder, copied, place, out + size);
        size += place - copied;
        copied = place;
        out[size] = few.items[i];
        size += place == many.size || many.items[place] != few.items[i];
    }
    copy_items(&finder, copied, many.size, out + size);
    size += many.size - copied;
    return (struct bs_list_result){(uint32_t)size, (uint32_t)(few.size + many.size - size)};
}

/* Appends a run that starts no earlier than the last one, and joins the two if they meet. */
BS_INLINE void join_run(struct bs_list_result *result, uint16_t *out, unsigned first,
                        unsigned last) {
    unsigned end = result->size ? out[result->size - 1] + 1U : 0;
    if (result->size == 0 || first > end) {
        out[result->size++] = (uint16_t)first;
        out[result->size++] = (uint16_t)last;
        return;
    }
    result->shared += (uint32_t)bs_min(end, last + 1) - first;
    out[result->size - 1] = (uint16_t)bs_max(end - 1, last);
}

static struct bs_list_result unite_runs(struct bs_list few, struct bs_list many, uint16_t *out) {
    uint16_t padded[BLOCK_ITEMS];
    struct finder finder = start_finding(many, padded);
    struct bs_list_result result = {0};
    size_t copied = 0;
    for (size_t i = 0; i < few.size; i += 2) {
        /* The runs that start below this one go first. */
        size_t place = bs_max((find_place(&finder, few.items[i]) + 1) / 2 * 2, copied);
        copy_items(&finder, copied, place, out + result.size);
        result.size += (uint32_t)(place - copied);
        join_run(&result, out, few.items[i], few.items[i + 1]);
        unsigned end = few.items[i + 1] + 1U;
        for (copied = place; copied < many.size && many.items[copied] <= end; copied += 2)
            join_run(&result, out, many.items[copied], many.items[copied + 1]);
    }
    copy_items(&finder, copied, many.size, out + result.size);
    result.size += (uint32_t)(many.size - copied);
    return result;
}

static struct bs_list_result unite_lists(struct bs_list a, struct bs_list b, uint16_t *out) {
    struct bs_list few = a.size < b.size ? a : b, many = a.size < b.size ? b : a;
    return a.width == 1 ? unite_values(few, many, out) : unite_runs(few, many, out);
}

#endif
