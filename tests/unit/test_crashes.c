/* Runs a history of commits on a fake disk, and breaks it at every step: a failed call, a failed
 * allocation, a kill, a power cut. The file must then be exactly the last finished commit, or the
 * one that was under way. */
#include "fake_io.h"
#include "support.h"

#include <errno.h>

enum { STEPS = 9, POWER_CUTS = 6 };

struct history {
    bitsift_options options;
    bitsift_status (*change)(bitsift_set *set, int step);
    struct bytes after[STEPS + 1]; /* step 0 is the creation */
};

static bitsift_status add_keys(bitsift_set *set, int64_t first, int64_t count, int64_t stride) {
    for (int64_t i = 0; i < count; i++) {
        bitsift_status status = bitsift_add_int(set, first + i * stride);
        if (status < 0)
            return status;
    }
    return BITSIFT_OK;
}

static bitsift_status change_filter(bitsift_set *set, int step) {
    switch (step) {
    case 2:
        return bitsift_allow(set, TEXT("1000"));
    case 3: /* a small filter grows, and a large one is rewritten */
        return add_keys(set, 3000, 400, 1);
    case 4:
        return bitsift_add_int(set, 1000);
    case 5:
        return bitsift_allow(set, TEXT("3001"));
    case 7:
        return bitsift_clear(set);
    default:
        return add_keys(set, (int64_t)step * 1000, 1, 1);
    }
}

static bitsift_status change_table(bitsift_set *set, int step) {
    switch (step) {
    case 1:
        return add_keys(set, 0, 12, 1);
    case 2: /* copies that the annex has room for */
        return add_keys(set, 0, 3, 1);
    case 5: /* it is enlarged */
        return add_keys(set, 0, 12, 1);
    default:
        return bitsift_remove_int(set, step % 3 ? 1 : step);
    }
}

/* The window is 4 seconds. */
static bitsift_status change_window(bitsift_set *set, int step) {
    static const uint64_t seconds[STEPS + 1] = {0, 10, 11, 12, 15, 9, 16, 17, 30, 31};
    bitsift_tell_time(set, seconds[step] * 1000);
    switch (step) {
    case 2: /* a small filter grows, and a large one is rewritten */
        return add_keys(set, 0, 400, 1);
    case 4: /* only the first step's keys expire, and no page changes */
    case 6: /* the burst expires, and a small filter drops its stages */
    case 8:
        return bitsift_expire(set);
    default: /* at step 5 the clock has gone back */
        return add_keys(set, (int64_t)step * 1000, 2, 1);
    }
}

static bitsift_status change_bitmap(bitsift_set *set, int step) {
    bitsift_bitmap *bitmap = bitsift_bitmap_of(set);
    switch (step) {
    case 3: /* bits of a page, and then a whole page */
        return bitsift_bitmap_clear_range(bitmap, 0, 2);
    case 5:
        return bitsift_bitmap_clear_range(bitmap, 65536, 140000);
    case 6:
        return bitsift_bitmap_flip_range(bitmap, 0, 70000);
    default:
        return add_keys(set, step, 3, 70000);
    }
}

/* Every structure has at least one. */
static struct history histories[16];
static size_t history_count;

static void add_history(bitsift_options options, bitsift_status (*change)(bitsift_set *, int)) {
    assert_true(history_count < COUNT(histories));
    options.struct_size = sizeof options;
    histories[history_count++] = (struct history){.options = options, .change = change};
}

static void choose_histories(void) {
    for (unsigned structure = 0; bitsift_structure_name(structure); structure++) {
        uint32_t abilities = bitsift_abilities(structure);
        uint64_t capacity = abilities & BITSIFT_ADDS_STAGES ? 100 : 1000;
        uint64_t window_keys = abilities & BITSIFT_FORGETS ? 300 : 0;
        if (abilities & BITSIFT_HAS_RATE)
            add_history((bitsift_options){.structure = structure,
                                          .capacity = capacity,
                                          .window_keys = window_keys},
                        change_filter);
        else
            add_history((bitsift_options){.structure = structure}, change_bitmap);
    }
    /* Large enough that it is read page by page. */
    add_history((bitsift_options){.capacity = 900000, .error_rate = 0.01}, change_filter);
    add_history((bitsift_options){.structure = BITSIFT_TABLE, .capacity = 200000}, change_table);
    add_history((bitsift_options){.window = 4, .capacity = 100}, change_window);
    add_history((bitsift_options){.window = 4, .capacity = 140000}, change_window);
}

/* Goes on from `*finished` as far as it can. Every third step is by a newly opened writer. */
static bitsift_status run(const struct history *history, int *finished,
                          const bitsift_allocator *allocator, bool retries_commits) {
    bitsift_options options = history->options;
    options.flags = BITSIFT_CREATE;
    options.allocator = allocator;
    bitsift_set *set = NULL;
    bitsift_status status = BITSIFT_OK;
    for (int step = *finished + 1; step <= STEPS && status >= 0; step++) {
        if (!set || step % 3 == 0) {
            bitsift_free(set);
            status = open_any_set("set", &options, &set);
        }
        if (status >= 0 && step > 0 && (status = history->change(set, step)) >= 0) {
            status = bitsift_commit(set);
            if (status < 0 && retries_commits)
                assert_ok(status = bitsift_commit(set));
        }
        *finished += status >= 0;
    }
    bitsift_free(set);
    assert_int_equal(fake_disk.open_files, 0);
    return status < 0 ? status : BITSIFT_OK;
}

/* Returns the step that the file holds. */
static int assert_survived(const struct history *history, int finished) {
    bitsift_set *set;
    fake_disk.fail_at = 0;
    bitsift_status status = bitsift_open("set", NULL, &set);
    if (finished < 0 && status == BITSIFT_ERROR_IO && errno == ENOENT)
        return finished;
    assert_ok(status);
    bool has_next = finished < STEPS && saves_as(set, history->after[finished + 1]);
    assert_true(has_next || (finished >= 0 && saves_as(set, history->after[finished])));
    bitsift_free(set);
    return finished + has_next;
}

static void assert_can_finish(const struct history *history, int finished) {
    assert_ok(run(history, &finished, NULL, false));
    cut_power();
    assert_int_equal(assert_survived(history, finished), STEPS);
}

static int record_histories(void **state) {
    (void)state;
    choose_histories();
    for (struct history *history = histories; history < histories + history_count; history++) {
        bitsift_set *set = make_set(&history->options);
        for (int step = 0; step <= STEPS; step++) {
            assert_true(step == 0 || history->change(set, step) >= 0);
            history->after[step] = saved_bytes(set);
        }
        bitsift_free(set);
    }
    return 0;
}

/* Calls `check` with a disk that is set to fail at each call of a sound run. */
static void at_every_call(void (*check)(const struct history *, size_t call)) {
    for (struct history *history = histories; history < histories + history_count; history++) {
        int finished = -1;
        erase_fake_disk();
        assert_ok(run(history, &finished, NULL, false));
        for (size_t call = 1, calls = fake_disk.calls; call <= calls; call++)
            check(history, call);
    }
}

static int run_until(const struct history *history, size_t call, bool stays_down, uint64_t seed) {
    int finished = -1;
    erase_fake_disk();
    fake_disk = (struct fake_disk){.fail_at = call, .stays_down = stays_down, .random = seed};
    bitsift_status status = run(history, &finished, NULL, !stays_down && seed % 2);
    assert_true(status == BITSIFT_OK || (status == BITSIFT_ERROR_IO && errno == ENOSPC));
    return finished;
}

static void fail_one_call(const struct history *history, size_t call) {
    for (uint64_t retries = 0; retries < 2; retries++)
        assert_can_finish(history,
                          assert_survived(history, run_until(history, call, false, retries)));
}

static int cuts_for(const struct history *history) {
    return history->after[0].size > 1000000 ? 1 : POWER_CUTS;
}

static void lose_power(const struct history *history, size_t call) {
    for (int cut = 0; cut < cuts_for(history); cut++) {
        int finished = run_until(history, call, true, call * POWER_CUTS + (size_t)cut);
        cut_power();
        assert_can_finish(history, assert_survived(history, finished));
    }
}

/* The next writer starts on what the last one left: unsynced after a kill, torn after a cut. */
static void crash_twice(const struct history *history, size_t call) {
    for (size_t later = 1; cuts_for(history) > 1 && later < 70; later++) {
        int finished = run_until(history, call, true, call * 100 + later), resumed;
        if ((call + later) % 2)
            cut_power();
        int found = resumed = assert_survived(history, finished);
        fake_disk.fail_at = fake_disk.calls + later;
        run(history, &resumed, NULL, false);
        cut_power();
        fake_disk.fail_at = 0;
        /* A commit that was found but never finished may still be lost, until another finishes. */
        if (resumed == found && found > finished) {
            bitsift_set *set = NULL;
            bool is_lost = bitsift_open("set", NULL, &set) < 0 ||
                           (finished >= 0 && saves_as(set, history->after[finished]));
            bitsift_free(set);
            resumed = is_lost ? finished : resumed;
        }
        assert_survived(history, resumed);
    }
}

TEST(any_one_failed_call_is_reported_and_loses_no_commit) {
    at_every_call(fail_one_call);
}

TEST(a_power_cut_at_any_call_loses_no_commit) {
    at_every_call(lose_power);
}

TEST(nor_does_a_second_crash_during_the_recovery) {
    at_every_call(crash_twice);
}

TEST(any_one_failed_allocation_is_reported_and_leaks_nothing) {
    for (struct history *history = histories; history < histories + history_count; history++) {
        struct ledger ledger = {0};
        for (size_t nth = 1; ledger.calls >= ledger.fail_at; nth++) {
            int finished = -1;
            erase_fake_disk();
            bitsift_status status = run(history, &finished, open_ledger(&ledger, nth), nth % 2);
            assert_true(status == BITSIFT_OK || status == BITSIFT_ERROR_MEMORY);
            assert_int_equal(ledger.live, 0);
            assert_can_finish(history, assert_survived(history, finished));
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_one_failed_call_is_reported_and_loses_no_commit),
        cmocka_unit_test(a_power_cut_at_any_call_loses_no_commit),
        cmocka_unit_test(nor_does_a_second_crash_during_the_recovery),
        cmocka_unit_test(any_one_failed_allocation_is_reported_and_leaks_nothing),
    };
    return cmocka_run_group_tests(tests, record_histories, NULL);
}
