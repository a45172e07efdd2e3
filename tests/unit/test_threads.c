#include "support.h"

#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 4, KEYS = 10000 };

/* cmocka's assertions are for one thread, so the others count what went wrong. */
struct race {
    bitsift_set *set;
    atomic_int next_thread, faults, told_new[KEYS];
};

static void run_race(struct race *race, void *(*work)(void *)) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, race), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(race->faults, 0);
}

static void *add_all(void *context) {
    struct race *race = context;
    size_t step = race->next_thread++ % 2 ? 1 : 50;
    for (size_t at = 0; at < KEYS; at += step) {
        int64_t keys[50];
        uint8_t is_new[50];
        for (size_t i = 0; i < step; i++)
            keys[i] = (int64_t)(at + i);
        if (step == 1)
            is_new[0] = (uint8_t)bitsift_add_int(race->set, keys[0]);
        else
            race->faults += bitsift_add_int_batch(race->set, keys, step, is_new, NULL) < 0;
        for (size_t i = 0; i < step; i++)
            race->told_new[at + i] += is_new[i];
        race->faults += bitsift_may_contain_int(race->set, keys[0]) != BITSIFT_YES;
    }
    return NULL;
}

TEST(exactly_one_of_racing_adders_is_told_new) {
    const bitsift_options *cases[] = {
        OPTIONS(.capacity = KEYS, .flags = BITSIFT_THREAD_SAFE),
        OPTIONS(.capacity = 10, .flags = BITSIFT_THREAD_SAFE),
        OPTIONS(.capacity = KEYS, .structure = BITSIFT_CLASSIC, .flags = BITSIFT_THREAD_SAFE),
        OPTIONS(.structure = BITSIFT_BITMAP, .flags = BITSIFT_THREAD_SAFE)};
    for (size_t i = 0; i < COUNT(cases); i++) {
        struct race race = {.set = make_set(cases[i])};
        run_race(&race, add_all);
        for (size_t key = 0; key < KEYS; key++)
            assert_int_equal(race.told_new[key], 1);
        assert_int_equal(count_found(race.set, 0, KEYS), KEYS);
        bitsift_free(race.set);
    }
}

static void *find_all(void *context) {
    struct race *race = context;
    for (int64_t key = 0; key < KEYS; key++)
        race->faults += bitsift_may_contain_int(race->set, key) != BITSIFT_YES;
    return NULL;
}

TEST(lookups_can_share_a_set_that_is_still_loading) {
    struct race race = {0};
    bitsift_set *set = make_set(OPTIONS(.capacity = 4000000));
    add_range(set, 0, KEYS);
    assert_ok(bitsift_save_file(set, "loading.bsf", 0));
    assert_ok(bitsift_open("loading.bsf", NULL, &race.set));
    run_race(&race, find_all);
    bitsift_free(race.set);
    bitsift_free(set);
}

/* One thread commits keys in pairs; the others must never see half of a pair. */
static void *write_or_follow(void *context) {
    enum { PAIRS = 60 };
    struct race *race = context;
    bitsift_set *writer = NULL;
    if (race->next_thread++ == 0)
        race->faults += bitsift_open("live.bsf", OPTIONS(.flags = BITSIFT_WRITE), &writer) < 0;
    for (int64_t pair = 0; pair < PAIRS && !race->faults;) {
        int64_t keys[] = {pair, -1 - pair};
        uint8_t found[2] = {0};
        if (writer)
            race->faults += bitsift_add_int_batch(writer, keys, 2, NULL, NULL) < 0 ||
                            bitsift_commit(writer) < 0;
        race->faults += bitsift_refresh(race->set) < 0 ||
                        bitsift_may_contain_int_batch(race->set, keys, 2, found) < 0 ||
                        found[0] != found[1];
        pair += found[0];
    }
    bitsift_free(writer);
    return NULL;
}

TEST(readers_follow_a_writer_and_see_only_whole_commits) {
    struct race race = {0};
    bitsift_set *set = make_set(OPTIONS(.capacity = 20));
    assert_ok(bitsift_save_file(set, "live.bsf", 0));
    assert_ok(bitsift_open("live.bsf", OPTIONS(.flags = BITSIFT_THREAD_SAFE), &race.set));
    run_race(&race, write_or_follow);
    bitsift_free(race.set);
    bitsift_free(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exactly_one_of_racing_adders_is_told_new),
        cmocka_unit_test(lookups_can_share_a_set_that_is_still_loading),
        cmocka_unit_test(readers_follow_a_writer_and_see_only_whole_commits),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, leave_scratch_directory);
}
