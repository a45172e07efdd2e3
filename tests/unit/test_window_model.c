/* A filter with a window, beside an exact model of its promise. */
#include "window_support.h"

#include "base/arithmetic.h"

#include <unistd.h>

enum { MODEL_KEYS = 300000 };
enum verdict { FORGOTTEN, REMEMBERED, UNDECIDED };

/* It has the exact age of each key, by a clock of milliseconds or of new keys. */
static struct {
    uint64_t window, clock;
    bool counts_keys, refreshes;
    uint64_t births[MODEL_KEYS];
    bool is_added[MODEL_KEYS];
    uint64_t verdicts[UNDECIDED + 1];
} model;

static void start_model(const bitsift_options *options) {
    memset(&model, 0, sizeof model);
    model.counts_keys = options->window_keys;
    model.window = options->window * 1000 + options->window_keys;
    model.refreshes = options->flags & BITSIFT_REFRESH;
}

static enum verdict verdict_on(int64_t key, uint64_t clock) {
    uint64_t age = clock - model.births[key];
    if (!model.is_added[key] || 4 * age >= 5 * model.window)
        return FORGOTTEN;
    return age <= model.window ? REMEMBERED : UNDECIDED;
}

static void check_answer(int64_t key, uint64_t clock, bool is_found) {
    enum verdict verdict = verdict_on(key, clock);
    model.verdicts[verdict] += model.is_added[key];
    if (verdict != UNDECIDED)
        assert_int_equal(is_found, verdict == REMEMBERED);
}

static void add_to_both(bitsift_set *set, const int64_t *keys, size_t count) {
    uint8_t is_new[MOST_BATCH_KEYS];
    assert_ok(bitsift_add_int_batch(set, keys, count, is_new, NULL));
    for (size_t i = 0; i < count; i++) {
        check_answer(keys[i], model.clock, !is_new[i]);
        model.clock += model.counts_keys && is_new[i];
        if (is_new[i] || model.refreshes)
            model.births[keys[i]] = model.clock;
        model.is_added[keys[i]] = true;
    }
}

static void allow_in_both(bitsift_set *set, int64_t key) {
    char text[24];
    snprintf(text, sizeof text, "%lld", (long long)key);
    assert_true(bitsift_allow(set, TEXT(text)) >= 0);
    model.is_added[key] = false;
}

/* Returns how many of the keys below `end` the set has. */
static uint64_t compare_keys(const bitsift_set *set, uint64_t clock, int64_t end) {
    uint64_t count = 0;
    for (int64_t first = 0; first < end; first += MOST_BATCH_KEYS) {
        int64_t keys[MOST_BATCH_KEYS];
        uint8_t found[MOST_BATCH_KEYS];
        size_t size = bs_min(MOST_BATCH_KEYS, (uint64_t)(end - first));
        for (size_t i = 0; i < size; i++)
            keys[i] = first + (int64_t)i;
        assert_ok(bitsift_may_contain_int_batch(set, keys, size, found));
        for (size_t i = 0; i < size; i++) {
            check_answer(keys[i], clock, found[i]);
            count += found[i];
        }
    }
    return count;
}

struct year {
    const bitsift_options *options;
    bitsift_set *writer;
    uint64_t random, wall_clock;
    uint64_t bursts, idle_spells, steps_back, restarts, shrinks;
};

static bool happens_once_in(struct year *year, uint64_t times) {
    return next_random(&year->random) % times == 0;
}

/* Keys come from a few that are hot, or from many. */
static void add_some(struct year *year, uint64_t count, uint64_t cold_keys) {
    model.clock = bs_max(model.clock, year->wall_clock);
    assert_yes(bitsift_tell_time(year->writer, year->wall_clock));
    while (count > 0) {
        int64_t keys[MOST_BATCH_KEYS];
        size_t size = bs_min(count, 1 + next_random(&year->random) % MOST_BATCH_KEYS);
        for (size_t i = 0; i < size; i++) {
            uint64_t choices = happens_once_in(year, 3) ? 300 : cold_keys;
            keys[i] = (int64_t)(next_random(&year->random) % choices);
        }
        add_to_both(year->writer, keys, size);
        count -= size;
    }
}

/* While no writer runs, a reader looks at the file some time later. */
static void restart(struct year *year) {
    assert_ok(bitsift_commit(year->writer));
    bitsift_free(year->writer);
    uint64_t later = year->wall_clock + next_random(&year->random) % (9 * DAY);
    bitsift_set *reader = open_set(year->options, 0, later);
    uint64_t found = compare_keys(reader, bs_max(model.clock, later), MODEL_KEYS);
    assert_in_range(info_of(reader).count, found, found + info_of(reader).allowed);
    bitsift_free(reader);
    year->writer = open_set(year->options, BITSIFT_WRITE, year->wall_clock);
    year->restarts++;
}

static void pass_an_hour_or_so(struct year *year) {
    year->wall_clock += next_random(&year->random) % (2 * HOUR);
    if (happens_once_in(year, 1200)) {
        year->wall_clock += WEEK + next_random(&year->random) % (2 * WEEK);
        year->idle_spells++;
    } else if (happens_once_in(year, 400)) {
        year->wall_clock -= next_random(&year->random) % (3 * DAY);
        year->steps_back++;
    }
    uint32_t stages = info_of(year->writer).stages;
    bool is_burst = happens_once_in(year, 700);
    add_some(year, is_burst ? 20000 + next_random(&year->random) % 100000 : 12,
             is_burst ? MODEL_KEYS : 5000);
    year->bursts += is_burst;
    year->shrinks += info_of(year->writer).stages < stages;
    assert_true(rate_of(year->writer) <= year->options->error_rate);
    if (happens_once_in(year, 30))
        allow_in_both(year->writer, (int64_t)(next_random(&year->random) % 300));
    if (happens_once_in(year, 500))
        restart(year);
}

TEST(a_year_of_bursts_idle_weeks_restarts_and_clock_steps_keeps_the_promise) {
    for (uint64_t seed = 0; seed < 4; seed++) {
        const bitsift_options *options =
            OPTIONS(.window = WEEK / 1000, .capacity = 2000, .error_rate = 1e-12,
                    .keys = BITSIFT_KEYS_INT, .flags = seed % 2 ? BITSIFT_REFRESH : 0);
        unlink("set.bsf");
        start_model(options);
        struct year year = {.options = options,
                            .writer = open_set(options, BITSIFT_CREATE, START),
                            .random = seed,
                            .wall_clock = START};
        uint64_t first_bytes = info_of(year.writer).bytes;
        while (year.wall_clock < START + 365 * DAY)
            pass_an_hour_or_so(&year);
        /* With no idle spell to help, steady traffic is back in the first stage in 2.5 windows. */
        add_some(&year, 100000, MODEL_KEYS);
        for (uint64_t end = model.clock + WEEK * 5 / 2 + HOUR; year.wall_clock < end;) {
            year.wall_clock += HOUR;
            add_some(&year, 12, 5000);
        }
        restart(&year);
        assert_int_equal(info_of(year.writer).bytes, first_bytes);
        assert_true(year.bursts && year.idle_spells && year.steps_back && year.shrinks);
        assert_true(year.restarts > 5);
        assert_true(model.verdicts[FORGOTTEN] > 100000 && model.verdicts[REMEMBERED] > 100000);
        bitsift_free(year.writer);
    }
}

TEST(a_window_of_any_number_of_keys_keeps_the_promise) {
    static const uint64_t windows[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 37, 100, 1001, 20000};
    for (size_t i = 0; i < 2 * COUNT(windows); i++) {
        uint64_t window = windows[i / 2], random = i;
        const bitsift_options *options =
            OPTIONS(.window_keys = window, .error_rate = 1e-12, .keys = BITSIFT_KEYS_INT,
                    .flags = i % 2 ? BITSIFT_REFRESH : BITSIFT_NO_GROW);
        bitsift_set *set = make_set(options);
        start_model(options);
        for (int round = 0; round < 500; round++) {
            int64_t keys[MOST_BATCH_KEYS];
            size_t count = 1 + next_random(&random) % MOST_BATCH_KEYS;
            for (size_t k = 0; k < count; k++)
                keys[k] = (int64_t)(next_random(&random) % ((k % 2 ? 2 : 15) * window));
            add_to_both(set, keys, count);
            if (round % 50 == 0)
                allow_in_both(set, keys[0]);
        }
        uint64_t found = compare_keys(set, model.clock, 15 * (int64_t)window);
        assert_in_range(info_of(set).count, found, found + info_of(set).allowed);
        assert_true(model.verdicts[FORGOTTEN] > 1000 && model.verdicts[REMEMBERED] > 1000);
        bitsift_free(set);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_year_of_bursts_idle_weeks_restarts_and_clock_steps_keeps_the_promise),
        cmocka_unit_test(a_window_of_any_number_of_keys_keeps_the_promise),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, leave_scratch_directory);
}
