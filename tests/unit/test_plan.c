#include "support.h"

#include <math.h>

static bitsift_info plan(const bitsift_options *options) {
    bitsift_info info = BITSIFT_INFO_INIT;
    assert_ok(bitsift_plan(options, &info));
    return info;
}

static void assert_refused(const bitsift_options *options, bitsift_status expected) {
    bitsift_info info = BITSIFT_INFO_INIT;
    bitsift_set *set;
    assert_int_equal(bitsift_plan(options, &info), expected);
    assert_int_equal(bitsift_create(options, &set), expected);
    assert_null(set);
}

TEST(a_billion_keys_at_one_percent_fit_in_1_25_gb) {
    bitsift_info info = plan(OPTIONS(.capacity = 1000000000, .error_rate = 0.01));
    assert_in_range(info.bytes, 1198000000, 1250000000);
    assert_int_equal(info.lines, 1);
}

TEST(large_filters_are_within_11_percent_of_the_textbook) {
    static const uint64_t capacities[] = {100000, 123457, 1000000, 15000000, 10000000000};
    for (size_t i = 0; i < COUNT(capacities); i++) {
        for (int step = 0; step <= 440; step++) {
            double rate = pow(10, -1 - step / 40.0);
            double textbook = -(double)capacities[i] * log(rate) / (log(2) * log(2)) / 8;
            bitsift_options *options = OPTIONS(.capacity = capacities[i], .error_rate = rate);
            /* The fast hash's reserve comes on top. */
            assert_in_range(plan(options).bytes, textbook, 1.11 * 1.01 * textbook);
            options->seed = 1;
            assert_in_range(plan(options).bytes, textbook, 1.11 * textbook);
        }
    }
}

TEST(sizes_past_32_bits_do_not_wrap) {
    assert_in_range(plan(OPTIONS(.capacity = 10000000000, .error_rate = 1e-10)).bytes, 60e9, 66e9);
}

TEST(memory_and_capacity_give_the_best_rate_that_fits) {
    bitsift_info info = plan(OPTIONS(.capacity = 1000000000, .max_bytes = 1250000000));
    assert_in_range(info.bytes, 1245000000, 1250000000);
    assert_true(info.error_rate < 0.0095);
    assert_refused(OPTIONS(.capacity = 1000000000, .max_bytes = 1250000000,
                           .error_rate = info.error_rate * 0.99),
                   BITSIFT_ERROR_TOO_LARGE);
    assert_true(plan(OPTIONS(.capacity = 10, .max_bytes = 1 << 30)).error_rate ==
                BITSIFT_MIN_ERROR_RATE);
}

TEST(memory_and_rate_give_the_most_keys_that_fit) {
    uint64_t keys = plan(OPTIONS(.error_rate = 1e-6, .max_bytes = 1 << 20)).capacity;
    assert_in_range(plan(OPTIONS(.capacity = keys, .error_rate = 1e-6, .max_bytes = 1 << 20)).bytes,
                    1040000, 1 << 20);
    assert_refused(OPTIONS(.capacity = keys + 1, .error_rate = 1e-6, .max_bytes = 1 << 20),
                   BITSIFT_ERROR_TOO_LARGE);
}

TEST(bad_options_are_refused) {
    static const double rates[] = {1, 2, -0.1, NAN, INFINITY, 1e-25};
    for (size_t i = 0; i < COUNT(rates); i++)
        assert_refused(OPTIONS(.capacity = 10, .error_rate = rates[i]), BITSIFT_ERROR_ARGUMENT);
    assert_refused(OPTIONS(.capacity = 1000000000000000000), BITSIFT_ERROR_TOO_LARGE);
    assert_refused(OPTIONS(.capacity = UINT64_MAX), BITSIFT_ERROR_TOO_LARGE);
    assert_refused(OPTIONS(.capacity = 1000000000, .max_bytes = 64000000), BITSIFT_ERROR_TOO_LARGE);
    assert_refused(OPTIONS(.max_bytes = 1), BITSIFT_ERROR_TOO_LARGE);
    assert_refused(OPTIONS(.flags = BITSIFT_NO_GROW), BITSIFT_ERROR_ARGUMENT);
    assert_refused(OPTIONS(.flags = 1 << 30), BITSIFT_ERROR_ARGUMENT);
    assert_refused(OPTIONS(.bits = 64, .hashes = 1), BITSIFT_ERROR_ARGUMENT);
    assert_refused(OPTIONS(.structure = BITSIFT_CLASSIC, .bits = 64), BITSIFT_ERROR_ARGUMENT);
    assert_refused(OPTIONS(.structure = BITSIFT_CLASSIC, .bits = UINT64_MAX, .hashes = 1),
                   BITSIFT_ERROR_TOO_LARGE);
    assert_refused(OPTIONS(.structure = BITSIFT_BITMAP, .keys = BITSIFT_KEYS_URL),
                   BITSIFT_ERROR_ARGUMENT);
    assert_refused(&(bitsift_options){.capacity = 10}, BITSIFT_ERROR_ARGUMENT);
}

TEST(options_of_a_later_release_work_while_its_fields_are_zero) {
    struct {
        bitsift_options known;
        uint64_t later;
    } options = {{.struct_size = sizeof options, .capacity = 7}, 0};
    assert_int_equal(plan(&options.known).capacity, 7);
    options.later = 1;
    assert_refused(&options.known, BITSIFT_ERROR_ARGUMENT);
}

/* Observed on Guava 33.6. At n = 1 and n = 3 the 31.1 of the JVM tests picks one hash fewer. */
TEST(the_classic_layout_is_sized_as_in_current_guava) {
    static const struct {
        uint64_t keys;
        double rate;
        uint64_t words, hashes;
        bool misses_rate;
    } rows[] = {{1, 0.03, 1, 5, false},
                {1, 0.01, 1, 7, false},
                {3, 0.01, 1, 7, false},
                {10, 0.01, 2, 7, false},
                {100, 0.01, 15, 7, false},
                {100, 1e-6, 45, 20, true},
                {1000, 0.9, 4, 1, false},
                {1000000, 1e-6, 449300, 20, false},
                {100000000, 0.01, 14976654, 7, false}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        bitsift_options *options = OPTIONS(.structure = BITSIFT_CLASSIC, .capacity = rows[i].keys,
                                           .error_rate = rows[i].rate);
        if (rows[i].misses_rate) {
            assert_true(plan(options).bytes > rows[i].words * 8);
            options->imitated_version = 3;
        }
        bitsift_info info = plan(options);
        assert_int_equal(info.bytes, rows[i].words * 8);
        assert_int_equal(info.hashes, rows[i].hashes);
    }
}

TEST(a_table_with_few_drops_can_be_tiny_at_any_rate) {
    static const double rates[] = {0.9, 0.01, 0, 1e-15, 1e-24};
    for (uint64_t keys = 1; keys <= 200; keys++)
        for (size_t i = 0; i < COUNT(rates); i++)
            assert_in_range(plan(OPTIONS(.structure = BITSIFT_TABLE, .capacity = keys,
                                         .error_rate = rates[i], .flags = BITSIFT_FEW_DROPS))
                                .bytes,
                            1, 8192);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_billion_keys_at_one_percent_fit_in_1_25_gb),
        cmocka_unit_test(large_filters_are_within_11_percent_of_the_textbook),
        cmocka_unit_test(sizes_past_32_bits_do_not_wrap),
        cmocka_unit_test(memory_and_capacity_give_the_best_rate_that_fits),
        cmocka_unit_test(memory_and_rate_give_the_most_keys_that_fit),
        cmocka_unit_test(bad_options_are_refused),
        cmocka_unit_test(options_of_a_later_release_work_while_its_fields_are_zero),
        cmocka_unit_test(the_classic_layout_is_sized_as_in_current_guava),
        cmocka_unit_test(a_table_with_few_drops_can_be_tiny_at_any_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
