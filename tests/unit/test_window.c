/* A filter with a window, rule by rule. No test here reads a clock. */
#include "window_support.h"

#include "kernels/window_line.h"

#include <math.h>
#include <sys/stat.h>
#include <unistd.h>

static bitsift_set *make_set_at(const bitsift_options *options, uint64_t time) {
    bitsift_set *set = make_set(options);
    assert_true(bitsift_tell_time(set, time) >= 0);
    return set;
}

/* ---- The promise ---- */

TEST(a_key_is_kept_to_the_last_millisecond_of_its_window_whenever_it_came) {
    for (uint64_t birth = START; birth <= START + 1000; birth++) {
        bitsift_set *set = make_set_at(OPTIONS(.window = 3, .capacity = 1), birth);
        assert_yes(bitsift_add(set, TEXT("key")));
        assert_yes(bitsift_tell_time(set, birth + 3000));
        assert_no(bitsift_add(set, TEXT("key")));
        assert_yes(bitsift_tell_time(set, birth + 3750));
        assert_no(bitsift_may_contain(set, TEXT("key")));
        bitsift_free(set);
    }
}

TEST(the_rate_holds_through_a_burst_and_refreshed_keys_are_never_lost) {
    enum { PROBES = 200000, HOT_KEYS = 1500 };
    const double rate = 0.02, most_found = rate * PROBES + 5 * sqrt(rate * PROBES);
    bitsift_set *set = make_set(
        OPTIONS(.window = 4, .capacity = 2000, .error_rate = rate, .flags = BITSIFT_REFRESH));
    uint64_t first_bytes = info_of(set).bytes;
    for (int64_t second = 0; second < 25; second++) {
        assert_yes(bitsift_tell_time(set, START + (uint64_t)second * 1000));
        assert_true(second <= 3 || count_found(set, 0, HOT_KEYS) == HOT_KEYS);
        add_range(set, (second + 1) * 1000000, second == 3 ? 400000 : 100);
        if (second >= 3) /* so they first go into a stage of the burst */
            add_range(set, 0, HOT_KEYS);
        assert_true(second != 3 || info_of(set).stages > 3);
        double found = (double)count_found(set, -PROBES, PROBES), expected = rate_of(set) * PROBES;
        assert_true(found <= most_found && fabs(found - expected) < 6 * sqrt(expected) + 1);
    }
    assert_int_equal(info_of(set).bytes, first_bytes);
    bitsift_free(set);
}

/* ---- The bits depend only on the keys that change them ---- */

static void compare_three_ways(const bitsift_options *options, uint64_t random) {
    bitsift_set *single = make_set(options), *replica = make_set(options), *batched = NULL;
    unlink("set.bsf");
    for (uint64_t round = 0; round < 120; round++) {
        uint64_t time = START + round * 150;
        /* A large file that has just been opened is read page by page. */
        if (round % 10 == 0) {
            assert_true(!batched || bitsift_commit(batched) == BITSIFT_OK);
            bitsift_free(batched);
            batched = open_set(options, BITSIFT_CREATE, time);
        }
        int64_t keys[MOST_BATCH_KEYS];
        uint8_t is_new[MOST_BATCH_KEYS];
        size_t count = 1 + next_random(&random) % (round % 40 < 15 ? MOST_BATCH_KEYS : 3);
        for (size_t i = 0; i < count; i++)
            keys[i] = (int64_t)(next_random(&random) % (i % 2 ? 40 : 3000));
        bitsift_set *sets[] = {single, replica, batched};
        for (size_t i = 0; i < COUNT(sets); i++) {
            assert_true(bitsift_tell_time(sets[i], time) >= 0 && bitsift_expire(sets[i]) >= 0);
            assert_true(round % 7 || bitsift_allow(sets[i], TEXT("17")) >= 0);
        }
        assert_ok(bitsift_add_int_batch(batched, keys, count, is_new, NULL));
        for (size_t i = 0; i < count; i++) {
            assert_int_equal(bitsift_add_int(single, keys[i]), is_new[i]);
            if (is_new[i] || options->flags & BITSIFT_REFRESH)
                assert_int_equal(bitsift_add_int(replica, keys[i]), is_new[i]);
        }
    }
    assert_same_set(batched, single);
    assert_same_set(replica, single);
    bitsift_free(batched);
    bitsift_free(replica);
    bitsift_free(single);
}

TEST(batches_single_calls_and_a_replay_of_the_changes_give_the_same_bits) {
    for (uint32_t flags = 0; flags <= BITSIFT_REFRESH; flags += BITSIFT_REFRESH) {
        compare_three_ways(OPTIONS(.window = 1, .capacity = 20, .flags = flags), 1);
        compare_three_ways(OPTIONS(.window = 1, .capacity = 200000, .flags = flags), 2);
        compare_three_ways(OPTIONS(.window = 2, .capacity = 5, .growth = 2, .flags = flags), 3);
        compare_three_ways(OPTIONS(.window_keys = 3, .error_rate = 0.5, .flags = flags), 4);
        compare_three_ways(OPTIONS(.window_keys = 900, .capacity = 30, .flags = flags), 5);
    }
}

/* ---- Time ---- */

TEST(an_add_needs_the_time_and_a_lookup_changes_nothing) {
    bitsift_set *set = make_set(OPTIONS(.window = 60)), *copy, *loaded;
    assert_int_equal(bitsift_add(set, TEXT("a")), BITSIFT_ERROR_NO_TIME);
    assert_int_equal(bitsift_tell_time(set, BITSIFT_MAX_TIME + 1), BITSIFT_ERROR_ARGUMENT);
    assert_yes(bitsift_tell_time(set, START));
    assert_yes(bitsift_add(set, TEXT("a")));
    assert_int_equal(info_of(set).time, START / 1000);
    struct bytes before = saved_bytes(set);
    assert_yes(bitsift_tell_time(set, BITSIFT_MAX_TIME));
    assert_ok(bitsift_copy(set, &copy));
    assert_no(bitsift_may_contain(copy, TEXT("a")));
    assert_no(bitsift_may_contain(set, TEXT("a")));
    assert_true(saves_as(set, before));
    assert_ok(bitsift_load_memory(before.data, before.size, NULL, &loaded));
    assert_yes(bitsift_may_contain(loaded, TEXT("a")));
    assert_int_equal(bitsift_add(loaded, TEXT("b")), BITSIFT_ERROR_NO_TIME);

    assert_yes(bitsift_expire(set));
    assert_no(bitsift_expire(set));
    assert_yes(bitsift_tell_time(set, START));
    assert_no(bitsift_may_contain(set, TEXT("a")));
    assert_ok(bitsift_clear(set));
    assert_int_equal(info_of(set).time, 0);
    free(before.data);
    bitsift_free(loaded);
    bitsift_free(copy);
    bitsift_free(set);
}

TEST(the_time_means_nothing_to_other_sets) {
    bitsift_set *sets[] = {make_set(NULL), make_set(OPTIONS(.window_keys = 5))};
    for (size_t i = 0; i < COUNT(sets); i++) {
        assert_yes(bitsift_add(sets[i], TEXT("a")));
        assert_no(bitsift_tell_time(sets[i], START));
        assert_no(bitsift_expire(sets[i]));
        assert_yes(bitsift_may_contain(sets[i], TEXT("a")));
        bitsift_free(sets[i]);
    }
}

static struct stat facts_of_file(void) {
    struct stat file;
    assert_int_equal(stat("set.bsf", &file), 0);
    return file;
}

TEST(expiry_adds_a_few_bytes_to_a_large_file_and_then_none) {
    const bitsift_options *options = OPTIONS(.window = 60, .capacity = 1000000);
    unlink("set.bsf");
    bitsift_set *writer = open_set(options, BITSIFT_CREATE, START);
    add_range(writer, 0, 1000000);
    assert_ok(bitsift_commit(writer));
    bitsift_set *reader = open_set(options, 0, START);
    assert_int_equal(bitsift_expire(reader), BITSIFT_ERROR_READ_ONLY);
    struct stat before = facts_of_file();
    for (uint64_t quarter = 1; quarter < 2000; quarter++) {
        assert_yes(bitsift_tell_time(writer, START + quarter * MINUTE / 4));
        assert_yes(bitsift_expire(writer));
        assert_ok(bitsift_commit(writer));
    }
    assert_int_equal(facts_of_file().st_ino, before.st_ino);
    assert_in_range(facts_of_file().st_size - before.st_size, 1, 2000);
    assert_int_equal(count_found(reader, 0, 1000), 1000);
    assert_yes(bitsift_refresh(reader));
    assert_int_equal(count_found(reader, 0, 1000), 0);

    assert_yes(bitsift_add_int(writer, 1));
    assert_ok(bitsift_commit(writer));
    assert_in_range(facts_of_file().st_size - before.st_size, 8192, 12000);
    bitsift_free(reader);
    bitsift_free(writer);
}

TEST(a_reader_keeps_its_time_when_the_file_is_replaced) {
    const bitsift_options *options = OPTIONS(.window = 60, .capacity = 10);
    unlink("set.bsf");
    bitsift_set *writer = open_set(options, BITSIFT_CREATE, START);
    bitsift_set *reader = open_set(options, 0, START + HOUR);
    assert_ok(bitsift_clear(writer));
    assert_yes(bitsift_add(writer, TEXT("a")));
    assert_ok(bitsift_commit(writer));
    assert_yes(bitsift_refresh(reader));
    assert_no(bitsift_may_contain(reader, TEXT("a")));
    assert_yes(bitsift_tell_time(reader, START));
    assert_yes(bitsift_may_contain(reader, TEXT("a")));
    bitsift_free(reader);
    bitsift_free(writer);
}

/* ---- Limits ---- */

TEST(a_full_filter_changes_nothing_and_takes_keys_again_when_some_have_expired) {
    const bitsift_options *all[] = {
        OPTIONS(.window = 60, .capacity = 1000, .flags = BITSIFT_NO_GROW),
        OPTIONS(.window = 60, .capacity = 1000, .error_rate = 1e-9, .max_bytes = 40000),
    };
    for (size_t i = 0; i < COUNT(all); i++) {
        bitsift_set *set = make_set_at(all[i], START);
        int64_t key = 0;
        while (bitsift_add_int(set, key) == BITSIFT_YES)
            key++;
        struct bytes full = saved_bytes(set);
        assert_int_equal(key, info_of(set).capacity);
        assert_int_equal(bitsift_add_int(set, key), BITSIFT_ERROR_FULL);
        assert_no(bitsift_add_int(set, 0));
        assert_true(saves_as(set, full) && info_of(set).bytes <= 40000);
        assert_yes(bitsift_tell_time(set, START + 2 * MINUTE));
        assert_int_equal(add_range(set, 0, (uint64_t)key), key);
        free(full.data);
        bitsift_free(set);
    }
}

TEST(keys_that_were_picked_for_one_page_fill_it_and_are_then_refused) {
    bitsift_set *set = make_set(OPTIONS(.window_keys = 100000, .keys = BITSIFT_KEYS_INT));
    uint64_t bytes = info_of(set).bytes;
    static int64_t keys[2000];
    static uint8_t found[COUNT(keys)];
    for (size_t count = 0, key = 0; count < COUNT(keys); key++) {
        keys[count] = (int64_t)key;
        uint64_t place = bs_window_key_of(bs_hash_int(keys[count], 0), bs_salt_of(0)).place;
        count += bs_multiply(place, bytes / BS_PAGE_BYTES).high == 0;
    }
    size_t done;
    assert_int_equal(bitsift_add_int_batch(set, keys, COUNT(keys), NULL, &done),
                     BITSIFT_ERROR_FULL);
    assert_in_range(done, 12 * 128 * 985 / 1000, 12 * 128);
    assert_int_equal(info_of(set).bytes, bytes);
    assert_ok(bitsift_may_contain_int_batch(set, keys, COUNT(keys), found));
    for (size_t i = 0; i < COUNT(keys); i++)
        assert_int_equal(found[i], i < done);
    bitsift_free(set);
}

TEST(options_that_make_no_sense_are_refused_by_name) {
    const struct {
        const bitsift_options *options;
        const char *at_fault;
    } rows[] = {
        {OPTIONS(.structure = BITSIFT_WINDOW), "window"},
        {OPTIONS(.window = 1, .window_keys = 1), "window"},
        {OPTIONS(.window = BITSIFT_MAX_WINDOW + 1), "window"},
        {OPTIONS(.window_keys = UINT64_MAX), "window_keys"},
        {OPTIONS(.window = 1, .structure = BITSIFT_TABLE), "window"},
        {OPTIONS(.window_keys = 1, .structure = BITSIFT_BITMAP), "window_keys"},
        {OPTIONS(.flags = BITSIFT_REFRESH), "refresh"},
        {OPTIONS(.window = 1, .error_rate = 1e-16), "error_rate"},
        {OPTIONS(.window = 1, .flags = BITSIFT_OVERFILL), "overfill"},
        {OPTIONS(.window = 1, .flags = BITSIFT_NO_GROW), "capacity"},
    };
    for (size_t i = 0; i < COUNT(rows); i++)
        assert_string_equal(bitsift_check_options(rows[i].options).option, rows[i].at_fault);
    bitsift_info plan = BITSIFT_INFO_INIT;
    assert_int_equal(bitsift_plan(OPTIONS(.window = 1, .capacity = UINT64_MAX), &plan),
                     BITSIFT_ERROR_TOO_LARGE);
    bitsift_set *set = make_set(OPTIONS(.window = BITSIFT_MAX_WINDOW));
    bitsift_guard *guard;
    assert_int_equal(bitsift_guard_create(set, 10, &guard), BITSIFT_ERROR_UNSUPPORTED);
    bitsift_free(set);
}

TEST(ages_are_read_or_refused) {
    static const struct {
        const char *text;
        uint64_t seconds;
    } ages[] = {{"90s", 90},
                {"15m", 900},
                {"12h", 43200},
                {"7d", 604800},
                {"2w", 1209600},
                {"61", 61},
                {"5200w", BITSIFT_MAX_WINDOW}};
    static const char *const refused[] = {"",
                                          "s",
                                          "1M",
                                          "1.5h",
                                          "-1s",
                                          "1 d",
                                          "1dd",
                                          "1h5m",
                                          "7day",
                                          "5201w",
                                          "18446744073709551617"};
    uint64_t seconds;
    for (size_t i = 0; i < COUNT(ages); i++) {
        assert_ok(bitsift_parse_age(TEXT(ages[i].text), &seconds));
        assert_int_equal(seconds, ages[i].seconds);
    }
    for (size_t i = 0; i < COUNT(refused); i++)
        assert_int_equal(bitsift_parse_age(TEXT(refused[i]), &seconds), BITSIFT_ERROR_ARGUMENT);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_key_is_kept_to_the_last_millisecond_of_its_window_whenever_it_came),
        cmocka_unit_test(the_rate_holds_through_a_burst_and_refreshed_keys_are_never_lost),
        cmocka_unit_test(batches_single_calls_and_a_replay_of_the_changes_give_the_same_bits),
        cmocka_unit_test(an_add_needs_the_time_and_a_lookup_changes_nothing),
        cmocka_unit_test(the_time_means_nothing_to_other_sets),
        cmocka_unit_test(expiry_adds_a_few_bytes_to_a_large_file_and_then_none),
        cmocka_unit_test(a_reader_keeps_its_time_when_the_file_is_replaced),
        cmocka_unit_test(a_full_filter_changes_nothing_and_takes_keys_again_when_some_have_expired),
        cmocka_unit_test(keys_that_were_picked_for_one_page_fill_it_and_are_then_refused),
        cmocka_unit_test(options_that_make_no_sense_are_refused_by_name),
        cmocka_unit_test(ages_are_read_or_refused),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, leave_scratch_directory);
}
