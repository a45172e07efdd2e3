/* Runs a script of "NAME TARGET OTHER FROM TO AT" lines on three bitmaps, and prints what can be
 * asked of the target after each. Oracle.java does the same with BitSet. */
#include "bitsift.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void require(bitsift_status status) {
    if (status < 0)
        abort();
}

static uint64_t set_batch(bitsift_bitmap *bits, uint64_t from) {
    uint64_t indexes[100], fresh = 0;
    uint8_t was_clear[100];
    for (uint64_t i = 0; i < 100; i++)
        indexes[i] = from + i * i % 97 * 911;
    require(bitsift_bitmap_set_batch(bits, indexes, 100, was_clear, NULL));
    for (size_t i = 0; i < 100; i++)
        fresh = fresh * 3 + was_clear[i];
    return fresh;
}

static uint64_t replace(const char *name, bitsift_bitmap **target, const bitsift_bitmap *other,
                        uint64_t from, uint64_t to) {
    static uint64_t form[1 << 14];
    bitsift_bitmap *made;
    uint64_t size = 0;
    if (!strcmp(name, "slice")) {
        require(bitsift_bitmap_slice(other, from, to, &made));
    } else if (!strcmp(name, "copy")) {
        require(bitsift_bitmap_copy(other, &made));
    } else if (!strcmp(name, "bytes")) {
        size = bitsift_bitmap_to_bytes(other, form, sizeof form);
        require(bitsift_bitmap_from_bytes(form, size, NULL, &made));
    } else {
        size = bitsift_bitmap_to_words(other, form, sizeof form / 8);
        require(bitsift_bitmap_from_words(form, size, NULL, &made));
    }
    bitsift_bitmap_free(*target);
    *target = made;
    return size;
}

static uint64_t edit(const char *name, bitsift_bitmap **target, const bitsift_bitmap *other,
                     uint64_t from, uint64_t to) {
    bitsift_bitmap *bits = *target;
    uint64_t result = 0;
    if (!strcmp(name, "set"))
        require(bitsift_bitmap_set(bits, from));
    else if (!strcmp(name, "clear"))
        require(bitsift_bitmap_clear(bits, from));
    else if (!strcmp(name, "flip"))
        require(bitsift_bitmap_flip(bits, from));
    else if (!strcmp(name, "set-range"))
        require(bitsift_bitmap_set_range(bits, from, to));
    else if (!strcmp(name, "clear-range"))
        require(bitsift_bitmap_clear_range(bits, from, to));
    else if (!strcmp(name, "flip-range"))
        require(bitsift_bitmap_flip_range(bits, from, to));
    else if (!strcmp(name, "clear-all"))
        bitsift_bitmap_clear_all(bits);
    else if (!strcmp(name, "combine"))
        require(bitsift_bitmap_combine(bits, (bitsift_operation)(from % 4), other, &result));
    else if (!strcmp(name, "batch"))
        result = set_batch(bits, from);
    else
        result = replace(name, target, other, from, to);
    return result;
}

static void report(uint64_t result, const bitsift_bitmap *bits, const bitsift_bitmap *other,
                   uint64_t at) {
    uint64_t listed[20], sum = 0;
    for (size_t i = bitsift_bitmap_list(bits, at, listed, 20); i-- > 0;)
        sum += listed[i];
    uint8_t is_set;
    bitsift_bitmap_get_batch(bits, &at, 1, &is_set);
    uint64_t facts[] = {
        result,
        is_set == bitsift_bitmap_get(bits, at) ? is_set : 2,
        bitsift_bitmap_next_set(bits, at),
        bitsift_bitmap_next_clear(bits, at),
        bitsift_bitmap_previous_set(bits, at),
        bitsift_bitmap_previous_clear(bits, at),
        bitsift_bitmap_length(bits),
        bitsift_bitmap_count(bits),
        bitsift_bitmap_rank(bits, at),
        bitsift_bitmap_select(bits, at % 5000),
        (uint64_t)bitsift_bitmap_hash_code(bits),
        bitsift_bitmap_equals(bits, other),
        bitsift_bitmap_intersects(bits, other),
        bitsift_bitmap_combined_count(bits, (bitsift_operation)(at % 4), other),
        sum,
    };
    for (size_t i = 0; i < sizeof facts / sizeof *facts; i++)
        printf("%" PRId64 " ", (int64_t)facts[i]);
    bitsift_bitmap *slice;
    char text[512];
    require(bitsift_bitmap_slice(bits, at, at + 70, &slice));
    bitsift_bitmap_to_text(slice, text, sizeof text);
    bitsift_bitmap_free(slice);
    puts(text);
}

int main(void) {
    bitsift_bitmap *sets[3];
    for (size_t i = 0; i < 3; i++)
        require(bitsift_bitmap_create(NULL, &sets[i]));
    for (char line[128]; fgets(line, sizeof line, stdin);) {
        char *rest = strchr(line, ' ');
        uint64_t numbers[5];
        *rest++ = '\0';
        for (size_t i = 0; i < 5; i++)
            numbers[i] = strtoull(rest, &rest, 10);
        uint64_t result = edit(line, &sets[numbers[0]], sets[numbers[1]], numbers[2], numbers[3]);
        report(result, sets[numbers[0]], sets[numbers[1]], numbers[4]);
    }
    for (size_t i = 0; i < 3; i++)
        bitsift_bitmap_free(sets[i]);
    return 0;
}
