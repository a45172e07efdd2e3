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

enum { STREAM_KEYS = 120000, MOST_IN_A_BATCH = 5000, RELAY_THREADS = 7 };

struct stream {
    bitsift_relay *relay;
    __typeof__(bitsift_relay_add) *add;
    pthread_mutex_t turn;
    uint64_t random;
    size_t next, done, hand_overs;
    bitsift_status status;
    bitsift_hash hashes[STREAM_KEYS];
    uint8_t is_new[STREAM_KEYS];
};

static _Thread_local bool has_turn;

static void end_turn(void *context) {
    struct stream *stream = context;
    has_turn = false;
    pthread_mutex_unlock(&stream->turn);
}

static void hand_over(void *context) {
    size_t number = ((struct stream *)context)->hand_overs++;
    end_turn(context);
    /* The other threads then queue up behind this batch, which makes the relay split its rounds. */
    if (number % 8 == 4)
        nanosleep(&(struct timespec){.tv_nsec = 5000000}, NULL);
}

static void *relay_batches(void *context) {
    struct stream *stream = context;
    pthread_mutex_lock(&stream->turn);
    while (stream->next < STREAM_KEYS && stream->status == BITSIFT_OK) {
        size_t at = stream->next,
               count = next_random(&stream->random) % (at % 2 ? MOST_IN_A_BATCH : 9), done;
        count = count < STREAM_KEYS - at ? count : STREAM_KEYS - at;
        stream->done = stream->next += count;
        has_turn = true;
        bitsift_status status = stream->add(stream->relay, stream->hashes + at, count,
                                            stream->is_new + at, &done, hand_over, stream);
        if (has_turn) {
            stream->status = status;
            stream->done = at + done;
            end_turn(stream);
        }
        pthread_mutex_lock(&stream->turn);
    }
    pthread_mutex_unlock(&stream->turn);
    return NULL;
}

/* Returns how many batches overlapped the next. */
static size_t relay_as_one_batch_would(const bitsift_options *options, bool only_new) {
    static uint8_t expected[STREAM_KEYS];
    struct stream *stream = calloc(1, sizeof *stream);
    pthread_mutex_init(&stream->turn, NULL);
    stream->add = only_new ? bitsift_relay_add_if_new : bitsift_relay_add;
    for (size_t i = 0; i < STREAM_KEYS; i++) {
        /* Every fourth stretch is all repeats, which older stages claim from a batch's start on. */
        uint64_t key = next_random(&stream->random) % (i / 6000 % 4 == 3 ? 100 : 2 * i + 1);
        stream->hashes[i] = (bitsift_hash){key, key * 77 + 1};
    }
    bitsift_options in_file = *options;
    in_file.flags |= BITSIFT_CREATE;
    bitsift_set *alone = make_set(options), *shared, *reopened;
    assert_ok(bitsift_open("relay.bsf", &in_file, &shared));
    size_t done;
    bitsift_status status = (only_new ? bitsift_add_if_new_hash_batch : bitsift_add_hash_batch)(
        alone, stream->hashes, STREAM_KEYS, expected, &done);

    assert_ok(bitsift_relay_create(shared, &stream->relay));
    pthread_t threads[RELAY_THREADS];
    for (int i = 0; i < RELAY_THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, relay_batches, stream), 0);
    for (int i = 0; i < RELAY_THREADS; i++)
        pthread_join(threads[i], NULL);
    bitsift_relay_free(stream->relay);
    assert_int_equal(stream->status, status);
    assert_int_equal(stream->done, done);
    assert_memory_equal(stream->is_new, expected, done);
    assert_ok(bitsift_commit(shared));
    assert_ok(bitsift_open("relay.bsf", NULL, &reopened));
    assert_same_set(reopened, alone);

    size_t hand_overs = stream->hand_overs;
    bitsift_free(alone);
    bitsift_free(shared);
    bitsift_free(reopened);
    free(stream);
    assert_int_equal(remove("relay.bsf"), 0);
    return hand_overs;
}

TEST(a_relay_gives_the_answers_and_bits_of_one_batch) {
    const bitsift_options *cases[] = {
        OPTIONS(.capacity = STREAM_KEYS, .error_rate = 0.2),
        OPTIONS(.capacity = 30000000, .error_rate = 1e-9),
        OPTIONS(.capacity = 1000, .error_rate = 0.3),
        OPTIONS(.capacity = 9000, .error_rate = 1e-6, .growth = 2),
        OPTIONS(.capacity = 40000, .error_rate = 1e-4, .flags = BITSIFT_NO_GROW)};
    for (size_t i = 0; i < COUNT(cases); i++) {
        bitsift_options table = *cases[i];
        table.structure = BITSIFT_TABLE;
        assert_true(relay_as_one_batch_would(cases[i], false) > 0);
        assert_true(relay_as_one_batch_would(&table, false) > 0);
        assert_true(relay_as_one_batch_would(&table, true) > 0);
    }
    assert_int_equal(relay_as_one_batch_would(OPTIONS(.structure = BITSIFT_BITMAP), false), 0);
    assert_int_equal(
        relay_as_one_batch_would(OPTIONS(.structure = BITSIFT_CLASSIC, .capacity = 50000), false),
        0);
}

struct lent_thread {
    void (*task)(void *argument, size_t index);
    void *argument;
    size_t index;
};

static void *run_task(void *context) {
    const struct lent_thread *lent = context;
    lent->task(lent->argument, lent->index);
    return NULL;
}

static void run_each_on_a_thread(void *tasks_run, void (*task)(void *argument, size_t index),
                                 void *argument, size_t count) {
    enum { MOST_TASKS = 8 };
    pthread_t threads[MOST_TASKS];
    struct lent_thread lent[MOST_TASKS];
    assert_true(count <= MOST_TASKS);
    for (size_t i = 0; i < count; i++) {
        lent[i] = (struct lent_thread){task, argument, i};
        assert_int_equal(pthread_create(&threads[i], NULL, run_task, &lent[i]), 0);
    }
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    *(size_t *)tasks_run += count;
}

TEST(lent_threads_load_a_large_set_and_find_its_damage) {
    bitsift_set *set = make_set(OPTIONS(.capacity = 2500000)), *opened;
    add_range(set, 0, 20000);
    struct bytes bytes = saved_bytes(set);
    for (int is_damaged = 0; is_damaged <= 1; is_damaged++) {
        bytes.data[bytes.size / 2] ^= (uint8_t)is_damaged;
        write_file("large.bsf", bytes);
        size_t tasks_run = 0;
        double fill, rate;
        assert_ok(bitsift_open("large.bsf", NULL, &opened));
        bitsift_lend_threads(opened, run_each_on_a_thread, &tasks_run);
        assert_int_equal(bitsift_measure(opened, &fill, &rate),
                         is_damaged ? BITSIFT_ERROR_DAMAGED : BITSIFT_OK);
        assert_true(tasks_run > 1);
        assert_true(is_damaged || saves_as(opened, bytes));
        bitsift_free(opened);
    }
    free(bytes.data);
    bitsift_free(set);
}

static bitsift_set *set_to_change;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names for --wrap */
int __real_pthread_rwlock_unlock(pthread_rwlock_t *lock);
int __wrap_pthread_rwlock_unlock(pthread_rwlock_t *lock);

/* Acts as another thread that gets the set as soon as the library lets go of it. */
int __wrap_pthread_rwlock_unlock(pthread_rwlock_t *lock) {
    int result = __real_pthread_rwlock_unlock(lock);
    bitsift_set *set = set_to_change;
    if (set) {
        set_to_change = NULL;
        add_range(set, 0, 1000);
    }
    return result;
}
/* NOLINTEND(bugprone-reserved-identifier) */

TEST(a_set_that_grows_meanwhile_is_saved_whole) {
    static uint8_t image[1 << 16];
    bitsift_set *set = make_set(OPTIONS(.capacity = 10, .flags = BITSIFT_THREAD_SAFE)), *loaded;
    set_to_change = set;
    assert_ok(bitsift_save_memory(set, image, sizeof image));
    assert_true(info_of(set).stages > 1);
    assert_ok(bitsift_load_memory(image, sizeof image, NULL, &loaded));
    bitsift_free(loaded);
    bitsift_free(set);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exactly_one_of_racing_adders_is_told_new),
        cmocka_unit_test(lookups_can_share_a_set_that_is_still_loading),
        cmocka_unit_test(readers_follow_a_writer_and_see_only_whole_commits),
        cmocka_unit_test(a_relay_gives_the_answers_and_bits_of_one_batch),
        cmocka_unit_test(lent_threads_load_a_large_set_and_find_its_damage),
        cmocka_unit_test(a_set_that_grows_meanwhile_is_saved_whole),
    };
    return cmocka_run_group_tests(tests, enter_scratch_directory, leave_scratch_directory);
}
