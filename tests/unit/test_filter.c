#include "support.h"

#include "insides.h"

TEST(an_add_says_whether_the_key_is_new) {
    bitsift_set *set = make_set(NULL);
    assert_no(bitsift_may_contain(set, TEXT("a")));
    assert_yes(bitsift_add(set, TEXT("a")));
    assert_no(bitsift_add(set, TEXT("a")));
    assert_yes(bitsift_may_contain(set, TEXT("a")));
    assert_yes(bitsift_add(set, NULL, 0));
    assert_yes(bitsift_may_contain(set, TEXT("")));
    assert_int_equal(info_of(set).count, 2);
    bitsift_free(set);
}

TEST(the_loosest_filter_still_holds_its_key) {
    bitsift_set *set = make_set(OPTIONS(.capacity = 1, .error_rate = 0.99));
    assert_yes(bitsift_add(set, TEXT("x")));
    assert_yes(bitsift_may_contain(set, TEXT("x")));
    bitsift_free(set);
}

TEST(a_fixed_filter_stops_at_the_first_new_key_too_many) {
    bitsift_set *set = make_set(OPTIONS(.capacity = 2, .flags = BITSIFT_NO_GROW));
    const int64_t keys[] = {1, 2, 1, 3, 2};
    uint8_t is_new[5];
    size_t done;
    assert_int_equal(bitsift_add_int_batch(set, keys, 5, is_new, &done), BITSIFT_ERROR_FULL);
    assert_int_equal(done, 3);
    assert_memory_equal(is_new, "\1\1\0", 3);
    assert_no(bitsift_add_int(set, 2));
    assert_no(bitsift_may_contain_int(set, 3));
    assert_false(info_of(set).is_overfilled);
    bitsift_free(set);
}

TEST(overfilling_is_asked_for_and_shows) {
    bitsift_set *set = make_set(
        OPTIONS(.capacity = 1000, .error_rate = 0.01, .flags = BITSIFT_NO_GROW | BITSIFT_OVERFILL));
    add_range(set, 0, 5000);
    assert_true(info_of(set).is_overfilled && rate_of(set) > 0.1);
    assert_int_equal(count_found(set, 0, 5000), 5000);
    bitsift_free(set);
}

TEST(growth_fills_the_cap_and_stops_there) {
    bitsift_set *set = make_set(OPTIONS(.capacity = 1000, .error_rate = 0.01, .max_bytes = 100000));
    int64_t key = 0;
    while (bitsift_add_int(set, key) >= 0)
        key++;
    assert_int_equal(bitsift_add_int(set, key), BITSIFT_ERROR_FULL);
    assert_in_range(info_of(set).bytes, 95000, 100000);
    assert_true(rate_of(set) <= 0.01);
    assert_int_equal(count_found(set, 0, (uint64_t)key), key);
    bitsift_free(set);
}

TEST(a_failed_growth_loses_nothing_and_can_be_tried_again) {
    for (size_t fail_at = 5; fail_at < 11; fail_at++) {
        struct ledger ledger;
        bitsift_set *set =
            make_set(OPTIONS(.capacity = 10, .allocator = open_ledger(&ledger, fail_at)));
        int failures = 0;
        for (int64_t key = 0; key < 2000; key++) {
            bitsift_status status = bitsift_add_int(set, key);
            failures += status == BITSIFT_ERROR_MEMORY;
            assert_yes(status == BITSIFT_ERROR_MEMORY ? bitsift_add_int(set, key) : status);
        }
        assert_int_equal(failures, 1);
        assert_int_equal(count_found(set, 0, 2000), 2000);
        bitsift_free(set);
        assert_int_equal(ledger.live, 0);
    }
}

TEST(filters_around_2_to_the_32_bits_work) {
    for (uint64_t bits = (UINT64_C(1) << 32) - 64; bits <= (UINT64_C(1) << 32) + 64; bits += 64) {
        bitsift_set *sets[] = {
            make_set(OPTIONS(.structure = BITSIFT_CLASSIC, .bits = bits, .hashes = 7)),
            make_set(OPTIONS(.error_rate = 0.01, .max_bytes = bits / 8 + 64))};
        for (size_t i = 0; i < COUNT(sets); i++) {
            assert_yes(bitsift_add(sets[i], TEXT("a")));
            assert_yes(bitsift_add(sets[i], TEXT("b")));
            assert_no(bitsift_may_contain(sets[i], TEXT("c")));
            bitsift_free(sets[i]);
        }
    }
}

TEST(keys_spread_over_the_whole_of_a_billion_key_filter) {
    bitsift_set *set = make_set(OPTIONS(.capacity = 1000000000, .error_rate = 0.01));
    add_range(set, 0, 100000);
    size_t cache_lines = info_of(set).bytes / BS_CACHE_LINE_BYTES / 16;
    double mean = 100000.0 * info_of(set).hashes / 16;
    for (size_t part = 0; part < 16; part++)
        assert_in_range(bs_kernel()->count_bits(filter_of(set)->row.stages->bits.words +
                                                    part * cache_lines * BS_LANES,
                                                cache_lines),
                        0.9 * mean, 1.1 * mean);
    bitsift_free(set);
}

TEST(lines_are_split_up_to_the_last_terminator) {
    static const char text[] =
        "one\n\na line that is long enough to reach past one whole vector of bytes\nrest";
    bitsift_key lines[4];
    assert_int_equal(bitsift_split_lines(TEXT(text), '\n', lines, 4), 3);
    assert_true(lines[0].data == text && lines[0].size == 3 && lines[1].size == 0);
    assert_true(lines[2].data == text + 5 && lines[2].size == strlen(text) - 10);
    assert_int_equal(bitsift_split_lines(TEXT(text), '\n', lines, 2), 2);
}

TEST(a_key_too_many_at_most_triples_the_memory) {
    static const double rates[] = {0.5, 0.01, 1e-9, 1e-24};
    for (size_t i = 0; i < COUNT(rates); i++) {
        bitsift_set *set = make_set(OPTIONS(.capacity = 80000, .error_rate = rates[i]));
        for (int64_t key = 0; info_of(set).stages < 3; key += 1000) {
            uint64_t before = info_of(set).bytes;
            add_range(set, key, 1000);
            assert_in_range(info_of(set).bytes, before, 3 * before);
        }
        bitsift_free(set);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_add_says_whether_the_key_is_new),
        cmocka_unit_test(the_loosest_filter_still_holds_its_key),
        cmocka_unit_test(a_fixed_filter_stops_at_the_first_new_key_too_many),
        cmocka_unit_test(overfilling_is_asked_for_and_shows),
        cmocka_unit_test(growth_fills_the_cap_and_stops_there),
        cmocka_unit_test(a_failed_growth_loses_nothing_and_can_be_tried_again),
        cmocka_unit_test(filters_around_2_to_the_32_bits_work),
        cmocka_unit_test(keys_spread_over_the_whole_of_a_billion_key_filter),
        cmocka_unit_test(lines_are_split_up_to_the_last_terminator),
        cmocka_unit_test(a_key_too_many_at_most_triples_the_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
