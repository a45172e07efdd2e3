/* What only a table does: removal, copies, and the annex. test_contract.c has the rest. */
#include "support.h"

#include "kernels/table_line.h"

#include <math.h>
#include <unistd.h>

#define TABLE(...) OPTIONS(.structure = BITSIFT_TABLE, __VA_ARGS__)
#define INT_TABLE(...) TABLE(.keys = BITSIFT_KEYS_INT, __VA_ARGS__)

static uint64_t copies_of(const bitsift_set *set, int64_t key) {
    char digits[24];
    uint64_t copies;
    snprintf(digits, sizeof digits, "%lld", (long long)key);
    assert_ok(bitsift_count_copies(set, TEXT(digits), &copies));
    return copies;
}

/* ---- Against an exact model ---- */

enum { UNIVERSE = 40000, MOST_IN_A_BATCH = 700 };

static struct {
    int64_t keys[UNIVERSE];
    uint32_t copies[UNIVERSE];
    uint64_t total, random;
} model;

/* With a crowding of n, all keys have their homes in the first nth of each stage. */
static void start_model(uint64_t crowding) {
    memset(&model, 0, sizeof model);
    int64_t key = 0;
    for (size_t i = 0; i < UNIVERSE; key++)
        if (bs_mix(bs_hash_int(key, 0), bs_salt_of(0)).high <= UINT64_MAX / crowding)
            model.keys[i++] = key;
}

/* Returns how many keys were called new although the model had them. */
static size_t add_some(bitsift_set *set, size_t universe) {
    int64_t keys[MOST_IN_A_BATCH];
    uint8_t is_new[MOST_IN_A_BATCH], was_live[MOST_IN_A_BATCH];
    size_t count = next_random(&model.random) % MOST_IN_A_BATCH;
    for (size_t i = 0; i < count; i++) {
        size_t chosen = next_random(&model.random) % universe;
        keys[i] = model.keys[chosen];
        was_live[i] = model.copies[chosen]++ > 0;
    }
    model.total += count;
    assert_ok(bitsift_add_int_batch(set, keys, count, is_new, NULL));
    size_t overlooked = 0;
    for (size_t i = 0; i < count; i++)
        overlooked += is_new[i] && was_live[i];
    return overlooked;
}

static void remove_some(bitsift_set *set) {
    int64_t keys[MOST_IN_A_BATCH];
    uint8_t was_there[MOST_IN_A_BATCH];
    size_t count = 0;
    for (size_t tries = 0; tries < MOST_IN_A_BATCH; tries++) {
        size_t chosen = next_random(&model.random) % UNIVERSE;
        if (model.copies[chosen]) {
            model.copies[chosen]--;
            keys[count++] = model.keys[chosen];
        }
    }
    model.total -= count;
    assert_ok(bitsift_remove_int_batch(set, keys, count, was_there, NULL));
    assert_null(memchr(was_there, 0, count));
}

/* Returns how many keys share a fingerprint with another. */
static size_t compare_with_model(const bitsift_set *set) {
    static uint8_t found[UNIVERSE];
    size_t collisions = 0;
    assert_ok(bitsift_may_contain_int_batch(set, model.keys, UNIVERSE, found));
    for (size_t i = 0; i < UNIVERSE; i++) {
        uint64_t copies = copies_of(set, model.keys[i]);
        assert_true(copies >= model.copies[i]);
        assert_int_equal(found[i], copies > 0);
        assert_int_equal(bitsift_may_contain_int(set, model.keys[i]), found[i]);
        collisions += copies > model.copies[i];
    }
    assert_int_equal(info_of(set).count, model.total);
    return collisions;
}

static void remove_all(bitsift_set *set) {
    for (size_t i = 0; i < UNIVERSE; i++)
        for (; model.copies[i]; model.copies[i]--, model.total--)
            assert_yes(bitsift_remove_int(set, model.keys[i]));
    assert_int_equal(compare_with_model(set), 0);
    assert_int_equal(info_of(set).repeats, 0);
}

static bitsift_set *reopened(bitsift_set *set, const bitsift_options *options) {
    bitsift_options to_write = *options;
    to_write.flags |= BITSIFT_CREATE;
    if (set)
        assert_ok(bitsift_commit(set));
    else
        unlink("table.bsf");
    bitsift_free(set);
    assert_ok(bitsift_open("table.bsf", &to_write, &set));
    return set;
}

/* A load from memory checks the counts against the pages. */
static void assert_counts_agree(const bitsift_set *set) {
    struct bytes bytes = saved_bytes(set);
    bitsift_set *loaded;
    assert_ok(bitsift_load_memory(bytes.data, bytes.size, NULL, &loaded));
    bitsift_free(loaded);
    free(bytes.data);
}

/* The keys come into use bit by bit, so that the table grows amid the removals. */
static size_t churn(const bitsift_options *options, uint64_t crowding) {
    enum { ROUNDS = 600 };
    size_t collisions = 0;
    start_model(crowding);
    bitsift_set *set = reopened(NULL, options);
    for (size_t round = 1; round <= ROUNDS; round++) {
        assert_int_equal(add_some(set, bs_min(round * 200, UNIVERSE)), 0);
        remove_some(set);
        if (round % 150 == 0) {
            set = reopened(set, options);
            collisions += compare_with_model(set);
            assert_counts_agree(set);
        }
    }
    assert_true(info_of(set).stages > 1 || options->flags & BITSIFT_NO_GROW);
    remove_all(set);
    bitsift_free(set);
    return collisions;
}

TEST(no_live_key_is_lost_although_fingerprints_collide) {
    assert_true(churn(INT_TABLE(.capacity = 50, .error_rate = 0.5), 1) > 50);
    assert_true(churn(INT_TABLE(.capacity = 1500, .error_rate = 0.5, .growth = 1), 1) > 50);
    /* Here later stages have wider slots than the first. */
    assert_true(churn(INT_TABLE(.capacity = 3000, .error_rate = 2e-3, .growth = 1), 1) > 10);
}

TEST(at_a_tight_rate_the_table_is_the_model) {
    static const double rates[] = {1e-9, 1e-17, 1e-24};
    for (size_t i = 0; i < COUNT(rates); i++)
        assert_int_equal(churn(INT_TABLE(.capacity = 2000, .error_rate = rates[i]), 1), 0);
}

TEST(keys_that_crowd_one_page_are_kept_all_the_same) {
    assert_int_equal(churn(INT_TABLE(.capacity = UNIVERSE, .flags = BITSIFT_NO_GROW), 30), 0);
    assert_int_equal(churn(INT_TABLE(.capacity = 6000), 30), 0);
}

/* ---- Size ---- */

TEST(a_steady_number_of_keys_keeps_a_steady_size_and_rate) {
    enum { LIVE = 20000, STEP = 500, PROBES = 400000 };
    bitsift_set *set = make_set(INT_TABLE(.capacity = LIVE / 3, .error_rate = 0.002));
    bitsift_set *fresh = make_set(INT_TABLE(.capacity = LIVE, .error_rate = 1e-9));
    add_range(set, 0, LIVE);
    add_range(fresh, 0, LIVE);
    bitsift_info before = info_of(set), full = info_of(fresh);
    for (int64_t oldest = 0; oldest < 30L * LIVE; oldest += STEP) {
        for (int64_t key = oldest; key < oldest + STEP; key++) {
            assert_yes(bitsift_remove_int(set, key));
            assert_yes(bitsift_remove_int(fresh, key));
        }
        add_range(set, oldest + LIVE, STEP);
        add_range(fresh, oldest + LIVE, STEP);
    }
    assert_int_equal(count_found(set, 30L * LIVE, LIVE), LIVE);
    assert_int_equal(info_of(set).stages, before.stages);
    assert_true(info_of(set).bytes <= before.bytes + 2048); /* the annex counts the collisions */
    assert_int_equal(info_of(fresh).bytes, full.bytes);
    assert_true((double)count_found(set, -PROBES, PROBES) <= 0.002 * PROBES);
    bitsift_free(set);
    bitsift_free(fresh);
}

TEST(removals_leave_no_trace) {
    const bitsift_options *options = INT_TABLE(.capacity = 30000);
    bitsift_set *set = make_set(options), *fresh = make_set(options);
    add_range(set, 0, 30000);
    for (int64_t key = 0; key < 30000; key++)
        assert_yes(bitsift_remove_int(set, key * 7 % 30000));
    assert_no(bitsift_remove_int(set, 0));
    assert_same_set(set, fresh);
    bitsift_free(set);
    bitsift_free(fresh);
}

TEST(a_hot_key_takes_no_more_room) {
    bitsift_set *set = make_set(INT_TABLE(.capacity = 10, .flags = BITSIFT_NO_GROW));
    uint64_t bytes = info_of(set).bytes;
    for (int i = 0; i < 100000; i++)
        assert_int_equal(bitsift_add_int(set, 7), i == 0);
    assert_no(bitsift_add_if_new(set, TEXT("7")));
    assert_int_equal(copies_of(set, 7), 100000);
    assert_int_equal(info_of(set).bytes, bytes);
    assert_int_equal(add_range(set, 100, 9), 9);
    assert_int_equal(bitsift_add_int(set, 8), BITSIFT_ERROR_FULL);
    assert_yes(bitsift_remove_int(set, 100));
    assert_yes(bitsift_add_int(set, 8));
    bitsift_free(set);
}

TEST(repeats_stop_at_the_cap_and_later_keys_of_the_batch_stay_out) {
    enum { KEYS = 4000, CAP = 40000 };
    static int64_t keys[2 * KEYS];
    for (size_t i = 0; i < COUNT(keys); i++)
        keys[i] = (int64_t)i / 2;
    bitsift_set *set = make_set(INT_TABLE(.max_bytes = CAP, .error_rate = 1e-9));
    size_t done;
    assert_int_equal(bitsift_add_int_batch(set, keys, COUNT(keys), NULL, &done),
                     BITSIFT_ERROR_FULL);
    assert_true(done % 2 == 1 && done < KEYS && info_of(set).bytes <= CAP);
    assert_int_equal(info_of(set).count, done);
    assert_int_equal(count_found(set, 0, KEYS), done / 2 + 1);
    assert_ok(bitsift_add_if_new_int_batch(set, keys, COUNT(keys), NULL, NULL));
    assert_int_equal(count_found(set, 0, KEYS), KEYS);
    bitsift_free(set);
}

TEST(a_refused_batch_leaves_the_bytes_of_its_accepted_keys) {
    const bitsift_options *options = INT_TABLE(.max_bytes = 400000, .error_rate = 1e-9);
    bitsift_set *set = make_set(options), *replica = make_set(options);
    start_model(100); /* so that keys spill, after these repeats have filled the annex */
    for (int64_t twice = 0; bitsift_add_int(set, -1 - twice / 2) >= 0; twice++)
        bitsift_add_int(replica, -1 - twice / 2);
    size_t refusals = 0, done;
    for (size_t first = 0; first < 20000; first += 500) {
        refusals += bitsift_add_int_batch(set, model.keys + first, 500, NULL, &done) < 0;
        assert_ok(bitsift_add_int_batch(replica, model.keys + first, done, NULL, NULL));
    }
    assert_true(refusals > 10);
    assert_same_set(set, replica);
    bitsift_free(set);
    bitsift_free(replica);
}

static void ignore_hand_over(void *context) {
    (void)context;
}

TEST(a_relay_without_memory_for_copies_ends_the_set) {
    enum { KEYS = 40 };
    struct ledger ledger;
    bitsift_set *set = make_set(TABLE(.capacity = 1000, .allocator = open_ledger(&ledger, 0)));
    bitsift_relay *relay;
    assert_ok(bitsift_relay_create(set, &relay));
    bitsift_hash hashes[KEYS];
    uint8_t is_new[KEYS];
    for (size_t i = 0; i < KEYS; i++)
        hashes[i] = (bitsift_hash){i / 2, 0};
    ledger.fail_at = ledger.calls + 2; /* the first is the relay's own */
    assert_int_equal(bitsift_relay_add(relay, hashes, KEYS, is_new, NULL, ignore_hand_over, NULL),
                     BITSIFT_ERROR_MEMORY);
    assert_int_equal(bitsift_may_contain(set, TEXT("a")), BITSIFT_ERROR_MEMORY);
    assert_int_equal(bitsift_add(set, TEXT("a")), BITSIFT_ERROR_MEMORY);
    bitsift_relay_free(relay);
    bitsift_free(set);
    assert_int_equal(ledger.live, 0);
}

/* ---- Merging ---- */

static void merge_and_remove_all(const bitsift_options *ours, const bitsift_options *theirs,
                                 uint64_t crowding) {
    bitsift_set *set = make_set(ours), *other = make_set(theirs);
    start_model(crowding);
    for (int i = 0; i < 30; i++) {
        add_some(set, UNIVERSE);
        add_some(other, UNIVERSE);
    }
    assert_ok(bitsift_merge(set, other));
    compare_with_model(set);
    assert_true(rate_of(set) <= info_of(set).error_rate);
    assert_int_equal(add_some(set, UNIVERSE), 0);
    remove_all(set);
    bitsift_free(set);
    bitsift_free(other);
}

TEST(copies_add_up_in_a_merge) {
    const bitsift_options *loose = INT_TABLE(.capacity = UNIVERSE, .error_rate = 0.1);
    const bitsift_options *grown = INT_TABLE(.capacity = 100, .error_rate = 0.1);
    const bitsift_options *fine = INT_TABLE(.capacity = UNIVERSE, .error_rate = 1e-22);
    merge_and_remove_all(loose, loose, 1);
    merge_and_remove_all(grown, grown, 1);
    merge_and_remove_all(loose, fine, 1);
    merge_and_remove_all(grown, fine, 1);
    merge_and_remove_all(fine, fine, 30);
}

TEST(a_merge_that_would_break_the_rate_is_refused) {
    bitsift_set *set = make_set(INT_TABLE(.capacity = 1000)), *before;
    bitsift_set *loose = make_set(INT_TABLE(.capacity = 1000, .error_rate = 0.1));
    add_range(set, 0, 500);
    add_range(loose, 500, 500);
    assert_ok(bitsift_copy(set, &before));
    assert_int_equal(bitsift_merge(set, loose), BITSIFT_ERROR_FULL);
    assert_non_null(strstr(bitsift_merge_obstacle(set, loose), "error rate"));
    assert_same_set(set, before);
    assert_null(bitsift_merge_obstacle(loose, set));
    bitsift_free(set);
    bitsift_free(before);
    bitsift_free(loose);
}

/* ---- Rates ---- */

/* URLs that differ in a few digits are what the fast hash finds hardest. */
static uint64_t run_urls(bitsift_set *set, uint64_t first, uint64_t count, bool add) {
    uint64_t yes = 0;
    for (uint64_t i = first; i < first + count; i++) {
        char url[64];
        snprintf(url, sizeof url, "https://shop.example/catalogue/item?id=%09llu",
                 (unsigned long long)i);
        yes += (uint64_t)(add ? bitsift_add(set, TEXT(url)) : bitsift_may_contain(set, TEXT(url)));
    }
    return yes;
}

static void assert_near(uint64_t found, double expected) {
    assert_true(fabs((double)found - expected) <= 4.5 * sqrt(expected));
}

TEST(the_measured_rate_and_the_planned_drops_come_true) {
    enum { KEYS = 300000, PROBES = 1000000 };
    const bitsift_options *options = TABLE(.capacity = KEYS, .error_rate = 0.01);
    bitsift_info plan = BITSIFT_INFO_INIT;
    assert_ok(bitsift_plan(options, &plan));
    bitsift_set *urls = make_set(options);
    assert_near(KEYS - run_urls(urls, 0, KEYS, true), plan.expected_drops);
    assert_near(run_urls(urls, KEYS, PROBES, false), rate_of(urls) * PROBES);
    bitsift_set *ints = make_set(INT_TABLE(.capacity = KEYS, .error_rate = 0.01));
    assert_near(KEYS - add_range(ints, 0, KEYS), plan.expected_drops);
    assert_near(count_found(ints, KEYS, PROBES), rate_of(ints) * PROBES);
    bitsift_free(urls);
    bitsift_free(ints);
}

TEST(with_few_drops_it_drops_no_more_than_release_0_1_planned) {
    for (uint64_t capacity = 1; capacity < 100000000000; capacity = capacity * 7 + 3) {
        for (int digits = 1; digits <= 24; digits++) {
            double rate = fmax(pow(10, -digits), BITSIFT_MIN_ERROR_RATE);
            bitsift_info old = BITSIFT_INFO_INIT, table = BITSIFT_INFO_INIT;
            assert_ok(bitsift_plan(
                OPTIONS(.capacity = capacity, .error_rate = rate, .imitated_version = 2), &old));
            bitsift_status status = bitsift_plan(
                TABLE(.capacity = capacity, .error_rate = rate, .flags = BITSIFT_FEW_DROPS),
                &table);
            /* At the extremes no fingerprint is long enough, and dedup takes a Bloom filter. */
            assert_true(status == BITSIFT_OK || capacity < 1000 || digits > 20);
            /* A few keys may drop less in a Bloom filter than the longest fingerprints allow. */
            double least_drops = ldexp((double)capacity * (double)capacity, -120);
            assert_true(table.expected_drops <=
                        fmax(old.expected_drops, capacity < 1000 ? least_drops : 0));
        }
    }
}

/* ---- Beside the other parts of a set ---- */

TEST(only_some_structures_remove) {
    bitsift_set *bloom = make_set(OPTIONS()),
                *bitmap = make_set(OPTIONS(.structure = BITSIFT_BITMAP));
    assert_yes(bitsift_add_if_new(bloom, TEXT("1")));
    assert_int_equal(bitsift_remove(bloom, TEXT("1")), BITSIFT_ERROR_UNSUPPORTED);
    add_range(bitmap, 0, 3);
    bitsift_key keys[] = {{TEXT("01")}, {TEXT("1")}, {TEXT("9")}, {TEXT("x")}, {TEXT("2")}};
    uint8_t was_there[COUNT(keys)];
    size_t done;
    assert_int_equal(bitsift_remove_batch(bitmap, keys, COUNT(keys), was_there, &done),
                     BITSIFT_ERROR_KEY);
    assert_int_equal(done, 3);
    assert_memory_equal(was_there, "\1\0\0", 3);
    assert_int_equal(count_found(bitmap, 0, 3), 2);
    bitsift_free(bloom);
    bitsift_free(bitmap);
}

TEST(the_latest_of_add_allow_and_remove_wins) {
    bitsift_set *set = make_set(TABLE(.keys = BITSIFT_KEYS_DOMAIN));
    assert_yes(bitsift_add(set, TEXT("spam.example")));
    assert_no(bitsift_remove(set, TEXT("a.spam.example")));
    assert_yes(bitsift_allow(set, TEXT("spam.example")));
    assert_yes(bitsift_remove(set, TEXT("SPAM.example.")));
    assert_yes(bitsift_unallow(set, TEXT("spam.example")));
    assert_no(bitsift_may_contain(set, TEXT("spam.example")));
    bitsift_free(set);
}

static bitsift_status find_in_database(void *context, bitsift_key key) {
    (void)context, (void)key;
    return BITSIFT_YES;
}

TEST(a_guard_blocks_a_removed_key) {
    bitsift_set *set = make_set(TABLE(.capacity = 100));
    bitsift_guard *guard;
    assert_ok(bitsift_guard_create(set, 10, &guard));
    assert_yes(bitsift_guard_add(guard, TEXT("user")));
    assert_yes(bitsift_guard_get(guard, TEXT("user"), find_in_database, NULL));
    assert_yes(bitsift_guard_remove(guard, TEXT("user")));
    assert_no(bitsift_guard_get(guard, TEXT("user"), find_in_database, NULL));
    assert_no(bitsift_guard_remove(guard, TEXT("user")));
    bitsift_guard_free(guard);
    bitsift_free(set);
}

TEST(a_few_changes_to_a_large_file_write_a_few_pages) {
    const bitsift_options *options = INT_TABLE(.capacity = 1000000);
    bitsift_set *set = reopened(NULL, options);
    add_range(set, 0, 1000000);
    set = reopened(set, options);
    struct bytes before = read_file("table.bsf");
    assert_yes(bitsift_remove_int(set, 5));
    assert_no(bitsift_add_int(set, 6));
    assert_yes(bitsift_add_int(set, -1));
    set = reopened(set, options);
    struct bytes after = read_file("table.bsf");
    assert_in_range(after.size - before.size, 1, 3 * BS_PAGE_BYTES);
    assert_int_equal(copies_of(set, 5) * 100 + copies_of(set, 6) * 10 + copies_of(set, -1), 21);
    free(before.data);
    free(after.data);
    bitsift_free(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_live_key_is_lost_although_fingerprints_collide),
        cmocka_unit_test(at_a_tight_rate_the_table_is_the_model),
        cmocka_unit_test(keys_that_crowd_one_page_are_kept_all_the_same),
        cmocka_unit_test(a_steady_number_of_keys_keeps_a_steady_size_and_rate),
        cmocka_unit_test(removals_leave_no_trace),
        cmocka_unit_test(a_hot_key_takes_no_more_room),
        cmocka_unit_test(repeats_stop_at_the_cap_and_later_keys_of_the_batch_stay_out),
        cmocka_unit_test(a_refused_batch_leaves_the_bytes_of_its_accepted_keys),
        cmocka_unit_test(a_relay_without_memory_for_copies_ends_the_set),
        cmocka_unit_test(copies_add_up_in_a_merge),
        cmocka_unit_test(a_merge_that_would_break_the_rate_is_refused),
        cmocka_unit_test(the_measured_rate_and_the_planned_drops_come_true),
        cmocka_unit_test(with_few_drops_it_drops_no_more_than_release_0_1_planned),
        cmocka_unit_test(only_some_structures_remove),
        cmocka_unit_test(the_latest_of_add_allow_and_remove_wins),
        cmocka_unit_test(a_guard_blocks_a_removed_key),
        cmocka_unit_test(a_few_changes_to_a_large_file_write_a_few_pages),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, leave_scratch_directory);
}
