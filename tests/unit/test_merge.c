#include "support.h"

static bitsift_set *holding(const bitsift_options *options, int64_t first, uint64_t count) {
    bitsift_set *set = make_set(options);
    add_range(set, first, count);
    return set;
}

static bitsift_status merge_range(bitsift_set *set, const bitsift_options *options, int64_t first,
                                  uint64_t count) {
    bitsift_set *other = holding(options, first, count);
    struct bytes before = saved_bytes(set);
    bitsift_status status = bitsift_merge(set, other);
    assert_true(status == BITSIFT_OK || saves_as(set, before));
    free(before.data);
    bitsift_free(other);
    return status;
}

TEST(filters_planned_alike_share_their_bits) {
    for (int structure = BITSIFT_BLOCKED; structure <= BITSIFT_CLASSIC; structure++) {
        bitsift_options *options =
            OPTIONS(.structure = structure, .capacity = 100000, .error_rate = 1e-4);
        bitsift_set *set = holding(options, 0, 60000), *direct = holding(options, 0, 90000);
        assert_ok(merge_range(set, options, 30000, 60000));
        assert_true(rate_of(set) == rate_of(direct));
        assert_int_equal(info_of(set).bytes, info_of(direct).bytes);
        assert_in_range(info_of(set).count, 89500, 90500);
        bitsift_free(set);
        bitsift_free(direct);
    }
}

TEST(a_full_filter_merges_with_its_own_keys) {
    bitsift_options *options = OPTIONS(.capacity = 50000, .flags = BITSIFT_NO_GROW);
    bitsift_set *set = holding(options, 0, 50000);
    assert_ok(bitsift_merge(set, set));
    assert_ok(merge_range(set, options, 0, 50000));
    assert_int_equal(info_of(set).count, 50000);
    bitsift_free(set);
}

TEST(a_union_past_the_rate_is_refused_unless_overfilling) {
    for (uint32_t flags = 0; flags <= BITSIFT_NO_GROW; flags++) {
        bitsift_options *options = OPTIONS(.capacity = 50000, .error_rate = 0.01, .flags = flags);
        bitsift_set *set = holding(options, 0, 50000);
        assert_int_equal(merge_range(set, options, 50000, 50000), BITSIFT_ERROR_FULL);
        bitsift_free(set);
        options->flags |= BITSIFT_OVERFILL;
        set = holding(options, 0, 50000);
        assert_ok(merge_range(set, options, 50000, 50000));
        assert_true(info_of(set).is_overfilled);
        assert_int_equal(count_found(set, 0, 100000), 100000);
        bitsift_free(set);
    }
}

TEST(many_small_merges_cannot_overfill_in_silence) {
    for (int structure = BITSIFT_BLOCKED; structure <= BITSIFT_CLASSIC; structure++) {
        bitsift_options *options = OPTIONS(.structure = structure, .capacity = 1000,
                                           .error_rate = 0.01, .flags = BITSIFT_NO_GROW);
        bitsift_set *set = make_set(options);
        int64_t keys = 0;
        while (merge_range(set, options, keys, 1) == BITSIFT_OK)
            keys++;
        assert_in_range(keys, 950, 1500);
        assert_in_range(info_of(set).count, 990, 1000);
        assert_true(rate_of(set) <= 0.0105);
        bitsift_free(set);
    }
}

TEST(merging_a_small_set_leaves_a_large_one_its_room) {
    bitsift_set *set = holding(OPTIONS(.capacity = 200000), 0, 5);
    assert_ok(merge_range(set, NULL, 5, 10));
    uint64_t bytes = info_of(set).bytes;
    add_range(set, 15, 199000);
    assert_int_equal(info_of(set).bytes, bytes);
    assert_int_equal(count_found(set, 0, 199015), 199015);
    assert_true(rate_of(set) <= 1e-9);
    bitsift_free(set);
}

TEST(sets_that_hash_differently_are_refused) {
    bitsift_set *set = holding(OPTIONS(.capacity = 100, .flags = BITSIFT_NO_GROW), 0, 10);
    const bitsift_options *others[] = {
        OPTIONS(.capacity = 100, .seed = 1), OPTIONS(.capacity = 100, .keys = BITSIFT_KEYS_INT),
        OPTIONS(.capacity = 100, .structure = BITSIFT_CLASSIC), OPTIONS(.capacity = 1000)};
    for (size_t i = 0; i < COUNT(others); i++)
        assert_int_equal(merge_range(set, others[i], 0, 10), BITSIFT_ERROR_MISMATCH);
    bitsift_free(set);
}

TEST(any_merges_and_adds_keep_every_key_and_the_rate) {
    int merged = 0;
    for (uint64_t round = 0; round < 150; round++) {
        uint64_t random = round, keys = 0;
        bitsift_options *options =
            OPTIONS(.error_rate = round % 2 ? 0.01 : 1e-6, .capacity = 500,
                    .keys = BITSIFT_KEYS_INT, .flags = round % 3 ? BITSIFT_CAPACITY_GUESS : 0);
        bitsift_set *set = make_set(options);
        for (int step = 0; step < 6; step++) {
            uint64_t count = next_random(&random) % (step % 2 ? 600 : 6000);
            options->capacity = next_random(&random) % 2 ? 500 : 1 + next_random(&random) % 3000;
            if (next_random(&random) % 3 == 0) {
                add_range(set, (int64_t)keys, count);
            } else if (merge_range(set, options, (int64_t)keys, count) == BITSIFT_OK) {
                merged++;
            } else {
                continue;
            }
            keys += count;
            assert_int_equal(count_found(set, 0, keys), keys);
            assert_true(rate_of(set) <= options->error_rate && !info_of(set).is_overfilled);
        }
        bitsift_free(set);
    }
    assert_true(merged > 300);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(filters_planned_alike_share_their_bits),
        cmocka_unit_test(a_full_filter_merges_with_its_own_keys),
        cmocka_unit_test(a_union_past_the_rate_is_refused_unless_overfilling),
        cmocka_unit_test(many_small_merges_cannot_overfill_in_silence),
        cmocka_unit_test(merging_a_small_set_leaves_a_large_one_its_room),
        cmocka_unit_test(sets_that_hash_differently_are_refused),
        cmocka_unit_test(any_merges_and_adds_keep_every_key_and_the_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
