/* The promise on false positives. bitsift_measure gives a filter's exact rate for a uniform hash,
 * which can be held against the promise even at 1e-12; sampling shows that real keys meet it. */
#include "support.h"

#include <math.h>

/* Five standard deviations: a sound filter fails one such check in two million. */
static void assert_near(uint64_t observed, double expected) {
    double margin = 5 * sqrt(expected) + 1;
    assert_in_range(observed, fmax(expected - margin, 0), expected + margin);
}

static bitsift_set *filled(uint64_t capacity, double rate, uint64_t seed) {
    bitsift_set *set = make_set(OPTIONS(.capacity = capacity, .error_rate = rate, .seed = seed,
                                        .keys = BITSIFT_KEYS_INT, .flags = BITSIFT_NO_GROW));
    for (int64_t key = 0; bitsift_add_int(set, key) != BITSIFT_ERROR_FULL; key++)
        continue;
    assert_int_equal(info_of(set).count, capacity);
    return set;
}

TEST(every_full_filter_keeps_its_rate) {
    static const double rates[] = {0.4, 0.1, 0.03, 0.01, 1e-3, 1e-4, 1e-6, 1e-9, 1e-12, 1e-24};
    static const uint64_t capacities[] = {1, 2, 10, 37, 100, 400, 1000, 5000, 30000, 300000};
    for (size_t r = 0; r < COUNT(rates); r++) {
        for (size_t c = 0; c < COUNT(capacities); c++) {
            for (uint64_t seed = 0; seed < (capacities[c] <= 5000 ? 40 : 3); seed++) {
                bitsift_set *set = filled(capacities[c], rates[r], seed);
                if (rate_of(set) > rates[r])
                    fail_msg("n %g, p %g: %g", (double)capacities[c], rates[r], rate_of(set));
                bitsift_free(set);
            }
        }
    }
}

TEST(a_large_filter_uses_nearly_all_of_its_budget) {
    bitsift_set *set = filled(5000000, 0.01, 0);
    assert_true(rate_of(set) > 0.0095 && rate_of(set) <= 0.01);
    uint64_t hits = count_found(set, -20000000, 20000000);
    assert_near(hits, 20000000 * rate_of(set));
    assert_true(hits <= 200000);
    bitsift_free(set);
}

/* Keys that differ in few bits, at the lengths where the hash changes its ways. */
static size_t patterned_key(size_t pattern, uint64_t number, char *key) {
    static const size_t sizes[] = {8, 20, 32, 33, 64, 71, 96, 97, 150, 192, 193};
    size_t size = sizes[pattern / 3];
    memset(key, pattern % 2 ? 0 : 'a', size);
    if (pattern % 3 == 0) {
        for (size_t i = size; number; number /= 10)
            key[--i] = (char)('0' + number % 10);
    } else if (pattern % 3 == 1) {
        memcpy(key, &number, sizeof number);
    } else {
        for (size_t bit = 0; bit < 22; bit++)
            key[bit * size / 22] ^= (char)((number >> bit & 1) << (7 - bit % 3));
    }
    return size;
}

TEST(patterned_keys_behave_as_random_ones) {
    enum { KEYS = 100000, PROBES = 700000 };
    for (size_t pattern = 0; pattern < 33; pattern++) {
        double rate = pattern % 2 ? 1e-4 : 0.01;
        bitsift_options *options = OPTIONS(.capacity = KEYS, .error_rate = rate);
        bitsift_info plan = BITSIFT_INFO_INIT;
        assert_ok(bitsift_plan(options, &plan));
        bitsift_set *set = make_set(options);
        char key[200];
        uint64_t hits = 0;
        for (uint64_t i = 0; i < KEYS; i++)
            bitsift_add(set, key, patterned_key(pattern, i, key));
        for (uint64_t i = KEYS; i < KEYS + PROBES; i++)
            hits += (uint64_t)bitsift_may_contain(set, key, patterned_key(pattern, i, key));
        assert_true(rate_of(set) <= rate);
        assert_near(hits, PROBES * rate_of(set));
        assert_near(KEYS - info_of(set).count, plan.expected_drops);
        bitsift_free(set);
    }
}

TEST(strided_integers_behave_as_random_ones) {
    static const uint64_t others[] = {3,          1000,        1000000,      86400000,
                                      1000000000, 0x100000001, 0x10001000100};
    for (unsigned round = 0; round < 23 + COUNT(others); round++) {
        uint64_t stride = round < 23 ? UINT64_C(1) << 2 * round : others[round - 23];
        bitsift_set *set =
            make_set(OPTIONS(.capacity = 100000, .error_rate = round % 2 ? 1e-4 : 0.01,
                             .keys = BITSIFT_KEYS_INT));
        uint64_t hits = 0;
        for (uint64_t i = 0; i < 100000; i++)
            bitsift_add_int(set, (int64_t)(i * stride));
        for (uint64_t i = 100000; i < 1000000; i++)
            hits += (uint64_t)bitsift_may_contain_int(set, (int64_t)(i * stride));
        assert_true(rate_of(set) <= info_of(set).error_rate);
        assert_near(hits, 900000 * rate_of(set));
        bitsift_free(set);
    }
}

static int compare_hashes(const void *a, const void *b) {
    uint64_t left = ((const bitsift_hash *)a)->low, right = ((const bitsift_hash *)b)->low;
    return (left > right) - (left < right);
}

TEST(no_flip_of_two_bits_or_change_of_length_repeats_a_hash) {
    enum { SIZE = 200, MOST = 1400000 };
    bitsift_set *set = make_set(NULL);
    bitsift_hash *hashes = malloc(MOST * sizeof *hashes);
    uint8_t key[SIZE] = {0};
    size_t count = 0;
    for (size_t size = 0; size <= SIZE; size++) {
        assert_ok(bitsift_hash_batch(set, &(bitsift_key){key, size}, 1, &hashes[count++], NULL));
        for (size_t a = 0; (size == 32 || size == 70 || size == 96 || size == 130) && a < size * 8;
             a++) {
            for (size_t b = 0; b <= a; b++) {
                key[a / 8] |= (uint8_t)(1 << a % 8);
                key[b / 8] |= (uint8_t)(1 << b % 8);
                bitsift_hash_batch(set, &(bitsift_key){key, size}, 1, &hashes[count++], NULL);
                key[a / 8] = key[b / 8] = 0;
            }
        }
    }
    qsort(hashes, count, sizeof *hashes, compare_hashes);
    for (size_t i = 1; i < count; i++)
        assert_true(hashes[i].low != hashes[i - 1].low);
    free(hashes);
    bitsift_free(set);
}

TEST(tiny_filters_keep_a_tight_rate) {
    static const uint64_t capacities[] = {1, 2, 10, 100};
    for (size_t i = 0; i < COUNT(capacities); i++) {
        bitsift_set *set = make_set(OPTIONS(.capacity = capacities[i], .error_rate = 1e-7));
        add_range(set, 0, capacities[i]);
        assert_in_range(count_found(set, 1000, 300000), 0, 2);
        bitsift_free(set);
    }
}

/* Over many filters, as one small filter strays far from the mean. */
static void count_classic_mistakes(const bitsift_options *options, double *counted,
                                   double *measured) {
    enum { FILTERS = 100, PROBES = 20000 };
    *counted = *measured = 0;
    for (int64_t first = 0; first < FILTERS * 1000000; first += 1000000) {
        bitsift_set *set = make_set(options);
        add_range(set, first, info_of(set).capacity);
        *counted += (double)count_found(set, first + 500000, PROBES) / (FILTERS * PROBES);
        *measured += rate_of(set) / FILTERS;
        bitsift_free(set);
    }
}

TEST(a_small_classic_filter_keeps_its_rate) {
    static const struct {
        uint64_t keys;
        double rate;
    } rows[] = {{1, 1e-4},   {3, 1e-3},   {10, 0.01},   {10, 1e-4}, {100, 0.01},
                {100, 1e-4}, {100, 1e-9}, {1000, 1e-4}, {1000, 0.9}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        double counted, measured;
        count_classic_mistakes(OPTIONS(.structure = BITSIFT_CLASSIC, .keys = BITSIFT_KEYS_INT,
                                       .capacity = rows[i].keys, .error_rate = rows[i].rate),
                               &counted, &measured);
        if (counted > 1.1 * rows[i].rate + 4 * sqrt(rows[i].rate / 2e6))
            fail_msg("n %g, p %g: %g", (double)rows[i].keys, rows[i].rate, counted);
    }
}

TEST(a_classic_filter_of_given_bits_tells_its_real_rate) {
    static const struct {
        uint64_t keys, bits;
        uint32_t hashes;
    } rows[] = {{100, 4352, 30}, {100, 4096, 30}, {100, 3072, 20}, {100, 1984, 13}, {10, 128, 7}};
    for (size_t i = 0; i < COUNT(rows); i++) {
        bitsift_options *options =
            OPTIONS(.structure = BITSIFT_CLASSIC, .keys = BITSIFT_KEYS_INT,
                    .capacity = rows[i].keys, .bits = rows[i].bits, .hashes = rows[i].hashes);
        bitsift_info plan = BITSIFT_INFO_INIT;
        assert_ok(bitsift_plan(options, &plan));
        assert_int_equal(plan.bytes * 8, rows[i].bits);
        double counted, measured;
        count_classic_mistakes(options, &counted, &measured);
        if (fabs(log(measured / counted)) > log(2) || fabs(log(plan.error_rate / counted)) > log(2))
            fail_msg("row %zu: %g, but %g and %g were told", i, counted, measured, plan.error_rate);
    }
}

TEST(the_rate_holds_over_all_stages) {
    static const bitsift_options cases[] = {
        {.capacity = 1000, .error_rate = 0.01},
        {.capacity = 1000, .error_rate = 0.01, .growth = 2},
        {.capacity = 1, .error_rate = 0.01, .growth = 2},
        {.capacity = 100, .error_rate = 1e-6, .growth = 1},
        {.capacity = 100000, .error_rate = 0.1},
        {.error_rate = 1e-3},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        bitsift_options options = cases[i];
        options.struct_size = sizeof options;
        bitsift_set *set = make_set(&options);
        add_range(set, 0, 127000);
        assert_true(info_of(set).stages > 1);
        assert_true(rate_of(set) <= options.error_rate);
        assert_int_equal(count_found(set, 0, 127000), 127000);
        assert_near(count_found(set, 1000000, 1000000), 1000000 * rate_of(set));
        bitsift_free(set);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_full_filter_keeps_its_rate),
        cmocka_unit_test(a_large_filter_uses_nearly_all_of_its_budget),
        cmocka_unit_test(patterned_keys_behave_as_random_ones),
        cmocka_unit_test(strided_integers_behave_as_random_ones),
        cmocka_unit_test(no_flip_of_two_bits_or_change_of_length_repeats_a_hash),
        cmocka_unit_test(tiny_filters_keep_a_tight_rate),
        cmocka_unit_test(a_small_classic_filter_keeps_its_rate),
        cmocka_unit_test(a_classic_filter_of_given_bits_tells_its_real_rate),
        cmocka_unit_test(the_rate_holds_over_all_stages),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
