/* A program written against the header of release 0.1, which lies beside it and never changes. It
 * must keep working with today's library, whichever of the two headers it is compiled with. */
#include <bitsift.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REQUIRE(condition) require(condition, __LINE__)

static void require(bool holds, int line) {
    if (holds)
        return;
    fprintf(stderr, "program.c:%d failed\n", line);
    exit(1);
}

static const char url[] = "https://example.org/a/page/with/a/long/address";

/* Each struct is followed by bytes that the library must neither read nor write. */
static bitsift_set *create(uint64_t capacity, double rate, uint32_t flags) {
    struct {
        bitsift_options options;
        uint64_t after;
    } given = {BITSIFT_OPTIONS_INIT, UINT64_MAX};
    given.options.capacity = capacity;
    given.options.error_rate = rate;
    given.options.flags = flags;
    bitsift_set *set;
    REQUIRE(bitsift_create(&given.options, &set) == BITSIFT_OK);
    return set;
}

static bitsift_info describe(const bitsift_set *set) {
    struct {
        bitsift_info info;
        uint64_t after;
    } found = {BITSIFT_INFO_INIT, UINT64_MAX};
    bitsift_describe(set, &found.info);
    REQUIRE(found.after == UINT64_MAX && found.info.struct_size == sizeof found.info);
    return found.info;
}

static void use_a_filter(void) {
    bitsift_set *set = create(2, 1e-6, BITSIFT_NO_GROW | BITSIFT_THREAD_SAFE);
    REQUIRE(bitsift_add(set, url, strlen(url)) == BITSIFT_YES);
    REQUIRE(bitsift_add_int(set, 7) == BITSIFT_YES && bitsift_add(set, "7", 1) == BITSIFT_NO);
    REQUIRE(bitsift_add_int(set, 8) == BITSIFT_ERROR_FULL);
    REQUIRE(bitsift_allow(set, "7", 1) == BITSIFT_YES);
    REQUIRE(bitsift_may_contain_int(set, 7) == BITSIFT_NO);
    bitsift_info info = describe(set);
    REQUIRE(info.count == 2 && info.capacity == 2 && info.error_rate == 1e-6 && info.allowed == 1);
    REQUIRE(info.flags == BITSIFT_NO_GROW && info.stages == 1 && !info.is_overfilled);
    bitsift_free(set);
}

/* The header promised that one hash serves all sets of one seed. */
static void share_a_hash(double rate) {
    bitsift_set *loose = create(1, 0.01, 0), *tight = create(1, rate, 0);
    bitsift_hash hash;
    REQUIRE(bitsift_hash_batch(loose, &(bitsift_key){url, strlen(url)}, 1, &hash, NULL) == 0);
    REQUIRE(hash.low == UINT64_C(0x201f5044b2e6a61) && hash.high == UINT64_C(0x133a4c6e9e9dfe98));
    REQUIRE(bitsift_add_int(tight, 1) == BITSIFT_YES);
    REQUIRE(bitsift_add_hash(tight, hash) == BITSIFT_YES && describe(tight).stages == 2);
    REQUIRE(bitsift_may_contain(tight, url, strlen(url)) == BITSIFT_YES);
    REQUIRE(bitsift_merge(loose, tight) == BITSIFT_OK);
    REQUIRE(bitsift_may_contain_hash(loose, hash) == BITSIFT_YES);
    bitsift_free(loose);
    bitsift_free(tight);
}

static void use_a_file(const char *path) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.structure = BITSIFT_BITMAP;
    options.flags = BITSIFT_CREATE;
    bitsift_set *writer, *reader;
    remove(path);
    REQUIRE(bitsift_open(path, &options, &writer) == BITSIFT_OK);
    REQUIRE(bitsift_open(path, NULL, &reader) == BITSIFT_OK);
    REQUIRE(bitsift_bitmap_set_range(bitsift_bitmap_of(writer), 5, 9) == BITSIFT_OK);
    REQUIRE(bitsift_commit(writer) == BITSIFT_OK && bitsift_refresh(reader) == BITSIFT_YES);
    REQUIRE(bitsift_commit(reader) == BITSIFT_ERROR_READ_ONLY && describe(reader).count == 4);
    REQUIRE(bitsift_verify(path) == BITSIFT_OK && remove(path) == 0);
    bitsift_free(writer);
    bitsift_free(reader);
}

static bitsift_status load_nothing(void *queries, bitsift_key key) {
    (void)key;
    ++*(int *)queries;
    return BITSIFT_NO;
}

static void use_a_stream_and_a_guard(void) {
    static char image[1 << 16];
    bitsift_set *set = create(10, 1e-3, 0), *loaded;
    REQUIRE(bitsift_add(set, "a", 1) == BITSIFT_YES);
    REQUIRE(bitsift_save_memory(set, image, sizeof image) == BITSIFT_OK);
    bitsift_key unread = {image, bitsift_saved_size(set)};
    bitsift_stream stream = bitsift_memory_stream(&unread);
    REQUIRE(bitsift_load(&stream, NULL, &loaded) == BITSIFT_OK && unread.size == 0);
    bitsift_guard *guard;
    int queries = 0;
    REQUIRE(bitsift_guard_create(loaded, 10, &guard) == BITSIFT_OK);
    for (int round = 0; round < 3; round++)
        REQUIRE(bitsift_guard_get(guard, "a", 1, load_nothing, &queries) == BITSIFT_NO);
    bitsift_guard_counts counts = bitsift_guard_describe(guard);
    REQUIRE(queries == 1 && counts.leaked == 1 && counts.remembered == 2);
    bitsift_guard_free(guard);
    bitsift_free(set);
    bitsift_free(loaded);
}

int main(int argc, char **argv) {
    REQUIRE(argc == 2);
    use_a_filter();
    share_a_hash(BITSIFT_DEFAULT_ERROR_RATE);
#ifndef BITSIFT_AUTO_SEED
    /* A later header says that such a rate changes the seed. */
    share_a_hash(BITSIFT_MIN_ERROR_RATE);
#endif
    use_a_file(argv[1]);
    use_a_stream_and_a_guard();
    return 0;
}
