#include "support.h"

#include "formats/bsf.h"
#include "structures/bloom/stage.h"

static bitsift_set *sample(int structure) {
    bitsift_set *set =
        make_set(structure == BITSIFT_BITMAP
                     ? OPTIONS(.structure = BITSIFT_BITMAP)
                     : OPTIONS(.structure = structure, .capacity = structure ? 70 : 10));
    add_range(set, 0, 50);
    if (structure != BITSIFT_BITMAP)
        assert_yes(bitsift_allow(set, TEXT("7")));
    return set;
}

struct trickle {
    struct bytes bytes;
    size_t at, largest;
};

static size_t move_a_little(struct trickle *trickle, size_t size) {
    size_t little = 1 + trickle->at % 977, left = trickle->bytes.size - trickle->at;
    trickle->largest = size > trickle->largest ? size : trickle->largest;
    size = size < little ? size : little;
    size = size < left ? size : left;
    trickle->at += size;
    return size;
}

static ptrdiff_t read_a_little(void *context, void *buffer, size_t size) {
    struct trickle *trickle = context;
    size = move_a_little(trickle, size);
    memcpy(buffer, trickle->bytes.data + trickle->at - size, size);
    return (ptrdiff_t)size;
}

static ptrdiff_t write_a_little(void *context, const void *buffer, size_t size) {
    struct trickle *trickle = context;
    size = move_a_little(trickle, size);
    memcpy(trickle->bytes.data + trickle->at - size, buffer, size);
    return (ptrdiff_t)size;
}

TEST(streams_may_move_few_bytes_and_never_hold_a_second_copy) {
    struct ledger ledger;
    bitsift_set *set = make_set(OPTIONS(.capacity = 1000000, .allocator = open_ledger(&ledger, 0))),
                *loaded;
    add_range(set, 0, 100000);
    struct trickle trickle = {.bytes = {malloc(bitsift_saved_size(set)), bitsift_saved_size(set)}};
    bitsift_stream stream = {read_a_little, write_a_little, &trickle, 0};
    ledger.largest = 0;
    assert_ok(bitsift_save(set, &stream));
    assert_int_equal(trickle.at, trickle.bytes.size);
    assert_true(ledger.largest < trickle.bytes.size / 100 && trickle.largest <= 1 << 20);
    trickle.at = 0;
    assert_ok(bitsift_load(&stream, NULL, &loaded));
    assert_same_set(set, loaded);
    bitsift_free(loaded);

    trickle.at = 0;
    assert_int_equal(bitsift_load(&stream, OPTIONS(.max_bytes = 1000000), &loaded),
                     BITSIFT_ERROR_TOO_LARGE);
    uint8_t part[10007];
    for (size_t at = 0; at + sizeof part <= trickle.bytes.size; at += at < 30000 ? 3001 : 500009) {
        assert_ok(bitsift_save_part(set, at, part, sizeof part));
        assert_memory_equal(part, trickle.bytes.data + at, sizeof part);
    }
    assert_int_equal(bitsift_save_part(set, trickle.bytes.size - 1, part, 2),
                     BITSIFT_ERROR_ARGUMENT);
    trickle.at = 1;
    assert_int_equal(bitsift_save(set, &stream), BITSIFT_ERROR_IO);
    assert_int_equal(bitsift_save_memory(set, trickle.bytes.data, trickle.bytes.size - 1),
                     BITSIFT_ERROR_ARGUMENT);

    free(trickle.bytes.data);
    bitsift_free(set);
}

/* A file of two sections, so that outdated pages and the chain are covered too. */
static struct bytes committed_twice(int structure, struct bytes *contents) {
    bitsift_set *first = sample(structure), *set;
    assert_ok(bitsift_save_file(first, "twice.bsf", BITSIFT_REPLACE));
    assert_ok(bitsift_open("twice.bsf", OPTIONS(.flags = BITSIFT_WRITE), &set));
    add_range(set, 50, 10);
    assert_ok(bitsift_commit(set));
    *contents = saved_bytes(set);
    bitsift_free(first);
    bitsift_free(set);
    struct bytes file = read_file("twice.bsf");
    assert_true(file.size > contents->size);
    return file;
}

/* verify must report it; a reader must report it or give exactly the committed set. */
static void assert_reported_or_harmless(struct bytes file, struct bytes contents) {
    bitsift_set *set;
    double fill, rate;
    FILE *damaged = fopen("twice.bsf", "r+b");
    assert_int_equal(fwrite(file.data, 1, file.size, damaged), file.size);
    fclose(damaged);
    assert_true(bitsift_verify("twice.bsf") < 0);
    if (bitsift_open("twice.bsf", NULL, &set) == BITSIFT_OK &&
        bitsift_measure(set, &fill, &rate) == BITSIFT_OK)
        assert_true(saves_as(set, contents));
    bitsift_free(set);
    if (bitsift_load_memory(file.data, file.size, NULL, &set) == BITSIFT_OK)
        assert_true(saves_as(set, contents));
    bitsift_free(set);
}

TEST(every_changed_byte_and_zeroed_block_is_reported_or_harmless) {
    for (int structure = BITSIFT_BLOCKED; structure <= BITSIFT_BITMAP; structure++) {
        struct bytes contents, file = committed_twice(structure, &contents);
        for (size_t at = 0; at < file.size; at++) {
            file.data[at] ^= (uint8_t)(1 + at % 255);
            assert_reported_or_harmless(file, contents);
            file.data[at] ^= (uint8_t)(1 + at % 255);
        }
        for (size_t at = 0; at < file.size; at += 4096) {
            uint8_t block[4096];
            size_t size = bs_min(sizeof block, file.size - at);
            if (bs_is_zero(file.data + at, size))
                continue;
            memcpy(block, file.data + at, size);
            memset(file.data + at, 0, size);
            assert_reported_or_harmless(file, contents);
            memcpy(file.data + at, block, size);
        }
        free(file.data);
        free(contents.data);
    }
}

TEST(a_file_cut_anywhere_is_refused) {
    struct bytes contents, file = committed_twice(BITSIFT_BLOCKED, &contents);
    bitsift_set *set;
    for (size_t size = 0; size < file.size; size++) {
        bitsift_status expected = size < 8 ? BITSIFT_ERROR_FORMAT : BITSIFT_ERROR_DAMAGED;
        assert_int_equal(bitsift_load_memory(file.data, size, NULL, &set), expected);
        if (size % 64)
            continue;
        write_file("cut.bsf", (struct bytes){file.data, size});
        assert_int_equal(bitsift_open("cut.bsf", NULL, &set), expected);
    }
    free(file.data);
    free(contents.data);
}

/* Loads a sample that `change` has altered and whose checksums were then put right. */
static bitsift_status load_forged_as(bitsift_structure structure,
                                     void (*change)(struct bs_root *, struct bs_header *,
                                                    struct bs_index)) {
    bitsift_set *set = sample(structure), *loaded;
    struct bytes bytes = saved_bytes(set);
    struct bs_root *roots = (struct bs_root *)bytes.data;
    struct bs_header *header = (struct bs_header *)(roots + 2);
    size_t index_bytes = bs_index_bytes(header);
    change(roots, header, bs_index_at(header, header + 1));
    header->index_checksum = XXH3_64bits(header + 1, index_bytes);
    roots->section_checksum = header->checksum = bs_header_checksum(header, 0);
    roots->checksum = XXH3_64bits(roots, offsetof(struct bs_root, checksum));
    roots[1] = roots[0];
    struct ledger ledger;
    bitsift_status status = bitsift_load_memory(
        bytes.data, bytes.size, OPTIONS(.allocator = open_ledger(&ledger, 0)), &loaded);
    assert_true(ledger.largest < bytes.size);
    bitsift_free(loaded);
    bitsift_free(set);
    free(bytes.data);
    return status;
}

#define load_forged(change) load_forged_as(BITSIFT_BLOCKED, change)

/* A table's annex is its region 0. */
static uint64_t *count_in_table(struct bs_index index, size_t region) {
    return (uint64_t *)index.descriptors.items + 4 * region + 2;
}

static struct bs_stored_stage *stages_in(struct bs_index index) {
    return index.descriptors.items;
}

#define FORGERY(name, statement)                                                                   \
    static void name(struct bs_root *root, struct bs_header *header, struct bs_index index) {      \
        (void)root, (void)header, (void)index;                                                     \
        statement;                                                                                 \
    }

FORGERY(nothing, )
FORGERY(long_file, root->end = 1 << 30)
FORGERY(much_data, header->data_bytes = 1 << 30)
FORGERY(many_pages, header->page_count = 1 << 30)
FORGERY(long_allowlist, header->entry_bytes = 1 << 27)
FORGERY(large_stage, stages_in(index)[1].bytes <<= 20)
FORGERY(no_lanes, stages_in(index)[0].lanes = 0)
FORGERY(later_version, root->version++)
FORGERY(later_feature, root->required_features = 1)
FORGERY(later_structure, header->options.structure = 9)

TEST(false_claims_are_refused_before_any_large_allocation) {
    assert_ok(load_forged(nothing));
    assert_int_equal(load_forged(long_file), BITSIFT_ERROR_DAMAGED);
    assert_int_equal(load_forged(much_data), BITSIFT_ERROR_DAMAGED);
    assert_int_equal(load_forged(many_pages), BITSIFT_ERROR_DAMAGED);
    assert_int_equal(load_forged(long_allowlist), BITSIFT_ERROR_DAMAGED);
    assert_int_equal(load_forged(large_stage), BITSIFT_ERROR_DAMAGED);
    assert_int_equal(load_forged(no_lanes), BITSIFT_ERROR_DAMAGED);
}

FORGERY(more_records, ++*count_in_table(index, 0))
FORGERY(empty_stage, *count_in_table(index, 1) = 0)
FORGERY(fuller_stage, ++*count_in_table(index, 1))
FORGERY(more_repeats, ++*(uint64_t *)index.descriptors.summary)

TEST(a_table_whose_counts_are_false_is_refused) {
    assert_ok(load_forged_as(BITSIFT_TABLE, nothing));
    assert_int_equal(load_forged_as(BITSIFT_TABLE, more_records), BITSIFT_ERROR_DAMAGED);
    assert_int_equal(load_forged_as(BITSIFT_TABLE, empty_stage), BITSIFT_ERROR_DAMAGED);
    assert_int_equal(load_forged_as(BITSIFT_TABLE, fuller_stage), BITSIFT_ERROR_DAMAGED);
    assert_int_equal(load_forged_as(BITSIFT_TABLE, more_repeats), BITSIFT_ERROR_DAMAGED);
}

TEST(a_later_format_is_told_from_damage) {
    assert_int_equal(load_forged(later_version), BITSIFT_ERROR_NEWER);
    assert_int_equal(load_forged(later_feature), BITSIFT_ERROR_NEWER);
    assert_int_equal(load_forged(later_structure), BITSIFT_ERROR_NEWER);
}

TEST(a_guava_header_without_its_words_allocates_nothing) {
    struct ledger ledger;
    struct trickle trickle = {.bytes = {(uint8_t[]){1, 7, 0x7f, 0xff, 0xff, 0xff}, 6}};
    bitsift_set *set;
    bitsift_stream stream = {.read = read_a_little, .context = &trickle, .length = 6};
    assert_int_equal(bitsift_import_guava(&stream, NULL, &set), BITSIFT_ERROR_ARGUMENT);
    assert_int_equal(bitsift_import_guava(&stream,
                                          OPTIONS(.funnel = BITSIFT_FUNNEL_UTF8,
                                                  .allocator = open_ledger(&ledger, 0)),
                                          &set),
                     BITSIFT_ERROR_DAMAGED);
    assert_int_equal(ledger.calls, 0);
}

/* Observed on Guava: 63 of 64 bits with five hashes count as 53, and 64 make it throw. */
TEST(the_approximate_count_is_guavas) {
    for (uint8_t last = 0xfe; last; last++) {
        struct trickle trickle = {
            .bytes = {(uint8_t[]){1, 5, 0, 0, 0, 1, 255, 255, 255, 255, 255, 255, 255, last}, 14}};
        bitsift_set *set;
        uint64_t count = 0;
        assert_ok(
            bitsift_import_guava(&(bitsift_stream){.read = read_a_little, .context = &trickle},
                                 OPTIONS(.funnel = BITSIFT_FUNNEL_UTF8), &set));
        assert_int_equal(bitsift_approximate_count(set, &count),
                         last == 0xff ? BITSIFT_ERROR_FULL : BITSIFT_OK);
        assert_int_equal(count, last == 0xff ? 0 : 53);
        bitsift_free(set);
    }
}

TEST(each_enum_has_names_up_to_its_last_value) {
    assert_string_equal(bitsift_structure_name(BITSIFT_REDISBLOOM), "redisbloom");
    assert_string_equal(bitsift_key_kind_name(BITSIFT_KEYS_ACCESS), "access");
    assert_string_equal(bitsift_funnel_name(BITSIFT_FUNNEL_LONG), "long");
    assert_null(bitsift_structure_name(BITSIFT_REDISBLOOM + 1));
    assert_null(bitsift_key_kind_name(BITSIFT_KEYS_ACCESS + 1));
    assert_null(bitsift_funnel_name(BITSIFT_FUNNEL_LONG + 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(streams_may_move_few_bytes_and_never_hold_a_second_copy),
        cmocka_unit_test(every_changed_byte_and_zeroed_block_is_reported_or_harmless),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
        cmocka_unit_test(false_claims_are_refused_before_any_large_allocation),
        cmocka_unit_test(a_table_whose_counts_are_false_is_refused),
        cmocka_unit_test(a_later_format_is_told_from_damage),
        cmocka_unit_test(a_guava_header_without_its_words_allocates_nothing),
        cmocka_unit_test(the_approximate_count_is_guavas),
        cmocka_unit_test(each_enum_has_names_up_to_its_last_value),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, leave_scratch_directory);
}
