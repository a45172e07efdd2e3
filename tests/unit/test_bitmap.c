/* What the comparison with the real BitSet cannot reach: high indexes, limits and failures. */
#include "support.h"

static bitsift_bitmap *make_bitmap(const bitsift_options *options) {
    bitsift_bitmap *bitmap;
    assert_ok(bitsift_bitmap_create(options, &bitmap));
    return bitmap;
}

TEST(one_value_at_the_limit_is_cheap) {
    const uint64_t max = BITSIFT_BITMAP_MAX;
    bitsift_set *set = make_set(OPTIONS(.structure = BITSIFT_BITMAP));
    bitsift_bitmap *bitmap = bitsift_bitmap_of(set);
    assert_yes(bitsift_add_int(set, (int64_t)max));
    assert_in_range(info_of(set).bytes, 8, 100);
    assert_in_range(bitsift_saved_size(set), 8192, 8500);
    assert_int_equal(bitsift_bitmap_length(bitmap), max + 1);
    assert_int_equal(bitsift_bitmap_next_set(bitmap, 0), max);
    assert_int_equal(bitsift_bitmap_next_clear(bitmap, max), max + 1);
    assert_int_equal(bitsift_bitmap_previous_set(bitmap, UINT64_MAX), max);
    assert_int_equal(bitsift_bitmap_previous_set(bitmap, max - 1), BITSIFT_NO_INDEX);
    assert_int_equal(bitsift_bitmap_rank(bitmap, UINT64_MAX), 1);
    assert_int_equal(bitsift_add(set, TEXT("9223372036854775808")), BITSIFT_ERROR_RANGE);
    assert_int_equal(bitsift_add_int(set, -1), BITSIFT_ERROR_RANGE);
    assert_no(bitsift_may_contain_int(set, -1));
    assert_int_equal(bitsift_bitmap_set_range(bitmap, max, max + 2), BITSIFT_ERROR_RANGE);
    assert_int_equal(bitsift_bitmap_flip_range(bitmap, 2, 1), BITSIFT_ERROR_ARGUMENT);
    assert_ok(bitsift_bitmap_clear_range(bitmap, 0, UINT64_MAX));
    assert_int_equal(bitsift_bitmap_length(bitmap), 0);
    bitsift_free(set);
}

/* The same edits near 0 and across a boundary of the index far up must give the same bits. */
TEST(high_indexes_behave_as_low_ones) {
    enum { SPAN = 400000 };
    const uint64_t base = (UINT64_C(1) << 40) - 200003;
    bitsift_bitmap *low = make_bitmap(NULL), *high = make_bitmap(NULL), *moved;
    uint64_t random = 7;
    for (int step = 0; step < 400; step++) {
        uint64_t from = next_random(&random) % SPAN,
                 to = from + next_random(&random) % (SPAN - from);
        bitsift_status (*edit)(bitsift_bitmap *, uint64_t, uint64_t) =
            step % 3 == 0   ? bitsift_bitmap_set_range
            : step % 3 == 1 ? bitsift_bitmap_flip_range
                            : bitsift_bitmap_clear_range;
        assert_ok(edit(low, from, to));
        assert_ok(edit(high, base + from, base + to));
        assert_ok(bitsift_bitmap_slice(high, base, UINT64_MAX, &moved));
        assert_true(bitsift_bitmap_equals(low, moved));
        bitsift_bitmap_free(moved);
        uint64_t at = next_random(&random) % SPAN, rank = bitsift_bitmap_rank(low, at);
        assert_int_equal(bitsift_bitmap_rank(high, base + at), rank);
        assert_int_equal(bitsift_bitmap_select(high, rank),
                         bitsift_bitmap_next_set(high, base + at));
        assert_int_equal(bitsift_bitmap_next_clear(high, base + at),
                         base + bitsift_bitmap_next_clear(low, at));
        assert_int_equal(bitsift_bitmap_combined_count(low, BITSIFT_XOR, high),
                         2 * bitsift_bitmap_count(low));
    }
    bitsift_bitmap_free(low);
    bitsift_bitmap_free(high);
}

TEST(the_memory_limit_is_hard_and_a_refusal_changes_nothing) {
    bitsift_bitmap *bitmap = make_bitmap(OPTIONS(.max_bytes = 1000000));
    static uint64_t values[200000];
    size_t done;
    for (size_t i = 0; i < COUNT(values); i++)
        values[i] = i * 100000000;
    bitsift_bitmap *large = make_bitmap(NULL);
    assert_ok(bitsift_bitmap_set_batch(large, values, COUNT(values), NULL, NULL));
    assert_int_equal(bitsift_bitmap_combine(bitmap, BITSIFT_OR, large, NULL),
                     BITSIFT_ERROR_TOO_LARGE);
    assert_int_equal(bitsift_bitmap_length(bitmap), 0);
    assert_int_equal(bitsift_bitmap_set_batch(bitmap, values, COUNT(values), NULL, &done),
                     BITSIFT_ERROR_TOO_LARGE);
    assert_int_equal(bitsift_bitmap_count(bitmap), done);
    assert_in_range(bitsift_bitmap_bytes(bitmap), 950000, 1000000);
    bitsift_bitmap_waive_limit(bitmap, true);
    assert_ok(bitsift_bitmap_combine(bitmap, BITSIFT_OR, large, NULL));
    bitsift_bitmap_waive_limit(bitmap, false);
    assert_int_equal(bitsift_bitmap_set_range(bitmap, 1, 50000000), BITSIFT_ERROR_TOO_LARGE);
    bitsift_bitmap_free(large);
    bitsift_bitmap_free(bitmap);
}

static void assert_sizes(const uint64_t *values, size_t count, size_t memory, size_t saved) {
    bitsift_set *set = make_set(OPTIONS(.structure = BITSIFT_BITMAP));
    assert_ok(bitsift_add_int_batch(set, (const int64_t *)values, count, NULL, NULL));
    assert_in_range(info_of(set).bytes, 1, memory);
    assert_in_range(bitsift_saved_size(set), 1, 8400 + saved);
    bitsift_free(set);
}

TEST(its_size_follows_its_contents) {
    enum { VALUES = 200000 };
    static uint64_t scattered[VALUES], sparse[VALUES], dense[VALUES], runs[VALUES];
    uint64_t random = 1;
    for (size_t i = 0; i < VALUES; i++) {
        scattered[i] = next_random(&random) >> 1;
        sparse[i] = i * 1000;
        dense[i] = next_random(&random) % (10 * 65536);
        runs[i] = (UINT64_C(1) << 60) + i + i / 1000 * 50;
    }
    assert_sizes(scattered, VALUES, 10 * VALUES, 8 * VALUES);
    assert_sizes(sparse, VALUES, 3 * VALUES, 21 * VALUES / 10);
    assert_sizes(dense, VALUES, 84000, 83000);
    assert_sizes(runs, VALUES, 1500, 1000);
}

TEST(ranges_that_come_in_falling_order_share_their_memory) {
    enum { RANGES = 5000 };
    bitsift_bitmap *bitmap = make_bitmap(NULL);
    for (uint64_t i = RANGES; i > 0; i--)
        assert_ok(bitsift_bitmap_set_range(bitmap, i << 20, (i << 20) + 1));
    assert_in_range(bitsift_bitmap_bytes(bitmap), 8 * RANGES, 10 * RANGES);
    bitsift_bitmap_free(bitmap);
}

TEST(a_clear_without_memory_is_not_lost_in_silence) {
    struct ledger ledger;
    bitsift_set *set =
        make_set(OPTIONS(.structure = BITSIFT_BITMAP, .allocator = open_ledger(&ledger, 0)));
    bitsift_bitmap *bitmap = bitsift_bitmap_of(set);
    assert_ok(bitsift_bitmap_set_range(bitmap, 0, 1000000));
    ledger.fail_at = ledger.calls + 1;
    assert_int_equal(bitsift_bitmap_remove(bitmap, 5), BITSIFT_ERROR_MEMORY);
    assert_yes(bitsift_may_contain_int(set, 5));
    ledger.fail_at = ledger.calls + 1;
    assert_int_equal(bitsift_bitmap_clear(bitmap, 5), BITSIFT_ERROR_MEMORY);
    assert_yes(bitsift_may_contain_int(set, 5));
    assert_yes(bitsift_bitmap_clear(bitmap, 5));
    bitsift_free(set);
}

TEST(a_clear_is_not_held_to_the_limit) {
    bitsift_bitmap *bitmap = make_bitmap(OPTIONS(.max_bytes = 500));
    assert_ok(bitsift_bitmap_set_range(bitmap, 0, 65536));
    for (uint64_t i = 0; i < 65536; i += 2)
        assert_yes(bitsift_bitmap_clear(bitmap, i));
    assert_int_equal(bitsift_bitmap_count(bitmap), 32768);
    assert_yes(bitsift_bitmap_set(bitmap, 0));
    bitsift_bitmap_free(bitmap);
}

TEST(a_failed_allocation_changes_nothing) {
    bitsift_bitmap *other = make_bitmap(NULL);
    assert_ok(bitsift_bitmap_set_range(other, 134000000, 134600000));
    for (int merges = 0; merges < 2; merges++) {
        bitsift_status status = BITSIFT_ERROR_MEMORY;
        for (size_t nth = 1; status != BITSIFT_OK; nth++) {
            struct ledger ledger;
            bitsift_bitmap *bitmap = make_bitmap(OPTIONS(.allocator = open_ledger(&ledger, 0)));
            assert_yes(bitsift_bitmap_set(bitmap, 5));
            ledger.fail_at = ledger.calls + nth;
            status = merges ? bitsift_bitmap_combine(bitmap, BITSIFT_XOR, other, NULL)
                            : bitsift_bitmap_flip_range(bitmap, 134000000, 134600000);
            assert_int_equal(status,
                             ledger.calls < ledger.fail_at ? BITSIFT_OK : BITSIFT_ERROR_MEMORY);
            assert_int_equal(bitsift_bitmap_length(bitmap), status == BITSIFT_OK ? 134600000 : 6);
            bitsift_bitmap_free(bitmap);
            assert_int_equal(ledger.live, 0);
        }
    }
    bitsift_bitmap_free(other);
}

TEST(forms_are_cut_to_the_room_given) {
    bitsift_bitmap *bitmap = make_bitmap(NULL);
    char out[8] = "-------";
    bitsift_bitmap_set(bitmap, 0);
    bitsift_bitmap_set(bitmap, 9);
    assert_int_equal(bitsift_bitmap_to_bytes(bitmap, out, 1), 2);
    assert_memory_equal(out, "\1-", 2);
    assert_int_equal(bitsift_bitmap_to_bytes(bitmap, out, 8), 2);
    assert_memory_equal(out, "\1\2-", 3);
    assert_int_equal(bitsift_bitmap_to_text(bitmap, out, 4), 6);
    assert_string_equal(out, "{0,");
    bitsift_bitmap_free(bitmap);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_value_at_the_limit_is_cheap),
        cmocka_unit_test(high_indexes_behave_as_low_ones),
        cmocka_unit_test(the_memory_limit_is_hard_and_a_refusal_changes_nothing),
        cmocka_unit_test(its_size_follows_its_contents),
        cmocka_unit_test(ranges_that_come_in_falling_order_share_their_memory),
        cmocka_unit_test(a_clear_without_memory_is_not_lost_in_silence),
        cmocka_unit_test(a_clear_is_not_held_to_the_limit),
        cmocka_unit_test(a_failed_allocation_changes_nothing),
        cmocka_unit_test(forms_are_cut_to_the_room_given),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
