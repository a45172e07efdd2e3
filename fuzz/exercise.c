#include "exercise.h"

#include <string.h>

static ptrdiff_t match(void *context, const void *buffer, size_t size) {
    bitsift_key *expected = context;
    REQUIRE(size <= expected->size && memcmp(buffer, expected->data, size) == 0);
    *expected = (bitsift_key){(const char *)expected->data + size, expected->size - size};
    return (ptrdiff_t)size;
}

bitsift_stream matching_stream(bitsift_key *expected) {
    return (bitsift_stream){.write = match, .context = expected};
}

/* A file can claim any capacity or growth, and growing from that can ask for terabytes. */
static bool may_grow_large(const bitsift_set *set) {
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(set, &info);
    return info.capacity > 10000 || info.growth > 8 || info.initial_capacity > 10000;
}

/* A window's file can give counts that its lines contradict. Such a set must be safe to use,
 * but its answers need not agree with one another. */
static bool may_contradict_itself(const bitsift_set *set) {
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(set, &info);
    return info.structure == BITSIFT_WINDOW;
}

static void add_and_find(bitsift_set *set, bool must_agree) {
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_describe(set, &info);
    bool agrees = true, keeps_short_texts = info.flags & BITSIFT_PARAGRAPHS;
    for (int64_t key = 0; key < 40; key++) {
        bitsift_tell_time(set, (uint64_t)key * 100);
        bitsift_status found = bitsift_may_contain_int(set, key), added = bitsift_add_int(set, key);
        /* A text's first bands may set the last bits of a later one. A file can be that full. */
        bool may_find_itself = info.flags & BITSIFT_NEAR && added == BITSIFT_NO;
        if (added >= 0)
            agrees &= (may_find_itself || added == (!found || keeps_short_texts)) &&
                      bitsift_may_contain_int(set, key) == BITSIFT_YES;
    }
    for (int64_t key = 20; key < 60; key++) {
        bitsift_status found = bitsift_may_contain_int(set, key);
        if (bitsift_remove_int(set, key) == BITSIFT_NO)
            agrees &= found == BITSIFT_NO;
    }
    REQUIRE(agrees || !must_agree);
    if (bitsift_allow(set, "3", 1) >= 0)
        REQUIRE(bitsift_may_contain(set, "3", 1) == BITSIFT_NO);
}

static void save_and_load(const bitsift_set *set) {
    bitsift_key saved = {NULL, bitsift_saved_size(set)};
    uint8_t *bytes = malloc(saved.size);
    bitsift_set *loaded;
    saved.data = bytes;
    REQUIRE(bitsift_save_memory(set, bytes, saved.size) == BITSIFT_OK);
    REQUIRE(bitsift_load_memory(bytes, saved.size, NULL, &loaded) == BITSIFT_OK);
    bitsift_stream same = matching_stream(&saved);
    REQUIRE(bitsift_save(loaded, &same) == BITSIFT_OK && saved.size == 0);
    bitsift_free(loaded);
    free(bytes);
}

void exercise(bitsift_set *set) {
    double fill, rate;
    bitsift_set *copy;
    REQUIRE(bitsift_may_contain_int(set, 1) >= 0);
    REQUIRE(bitsift_measure(set, &fill, &rate) == BITSIFT_OK);
    REQUIRE(fill >= 0 && fill <= 1 && rate >= 0 && rate <= 1);
    REQUIRE(bitsift_copy(set, &copy) == BITSIFT_OK);
    bool is_small = !may_grow_large(set);
    if (is_small)
        add_and_find(set, !may_contradict_itself(set));
    save_and_load(set);
    bitsift_merge(set, copy);
    if (is_small && bitsift_clear(copy) == BITSIFT_OK) {
        REQUIRE(bitsift_may_contain_int(copy, 1) == BITSIFT_NO);
        add_and_find(copy, true);
    }
    bitsift_free(copy);
    bitsift_free(set);
}
