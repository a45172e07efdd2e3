/* The pipeline, with a pass that only counts. Its list is the numbers from 0 up, in many batches.
 */
#include "checks.h"

#include "run/pipeline.h"

#include <stdio.h>

enum { KEYS = 400000, THREADS = 4 };

struct counting {
    uint64_t satisfied_at, failing_at; /* keys that end the run, or KEYS for none */
    bool hands_over;
    /* The pass's functions run on other threads, where cmocka cannot assert. */
    atomic_uint_fast64_t next_key, keys_at_checkpoint;
    atomic_bool is_out_of_order;
};

static void count_in_order(void *context, const struct question *question,
                           struct answers *answers) {
    struct counting *counting = context;
    for (; answers->count < question->count; answers->count++) {
        const char *key = question->records->keys[answers->count].data;
        uint64_t number = strtoull(key, NULL, 10);
        if (number != counting->next_key)
            counting->is_out_of_order = true;
        if (number == counting->failing_at)
            fail_at(&answers->failure, key, "this failure is part of the test");
        answers->is_satisfied = number == counting->satisfied_at;
        if (answers->is_satisfied || has_failed(&answers->failure))
            return;
        answers->values[answers->count] = 1;
        counting->next_key++;
    }
    if (counting->hands_over)
        give_up_turn(question->turn);
}

/* It takes long enough for another batch to come in, if one were allowed to. */
static bool checkpoint(void *context) {
    struct counting *counting = context;
    counting->keys_at_checkpoint = counting->next_key;
    nanosleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    if (counting->keys_at_checkpoint != counting->next_key)
        counting->is_out_of_order = true;
    return true;
}

/* Each row is a number and a second column, but that of `short_row` has only the number. */
static struct test_list make_numbers(uint64_t short_row) {
    struct buffer text = {0};
    for (unsigned long long number = 0; number < KEYS; number++) {
        char row[48];
        int size = number == short_row ? snprintf(row, sizeof row, "%llu\n", number)
                                       : snprintf(row, sizeof row, "x\t%llu\n", number);
        append(&text, row, (size_t)size);
    }
    struct test_list list = make_list((bitsift_key){text.bytes, text.size}, FROM_FILE);
    release(text.bytes);
    return list;
}

static struct totals run_counting(const struct test_list *list, struct counting *counting,
                                  bool has_checkpoints) {
    struct syntax syntax = {.terminator = '\n', COLUMN(2), .delimiter = '\t'};
    choose_format(&syntax);
    const char *path = list->path;
    struct lists lists = lists_at(&path, 1, syntax);
    struct pass pass = {.context = counting,
                        .answer = count_in_order,
                        .checkpoint = has_checkpoints ? checkpoint : NULL,
                        .threads = THREADS,
                        .selected_answer = 1,
                        .outputs = &(struct outputs){.kept.fd = -1}};
    struct totals totals = run_pipeline(&pass, &lists);
    assert_false(counting->is_out_of_order);
    assert_int_equal(totals.keys, counting->next_key);
    assert_int_equal(totals.selected, counting->next_key);
    return totals;
}

TEST(a_run_that_ends_early_does_not_stop_the_next) {
    struct test_list list = make_numbers(KEYS);
    struct counting satisfied = {.satisfied_at = 1000, .failing_at = KEYS};
    struct totals totals = run_counting(&list, &satisfied, false);
    assert_int_equal(totals.job_status, 0);
    assert_int_equal(totals.keys, 1000);

    struct counting failing = {.satisfied_at = KEYS, .failing_at = 200000};
    totals = run_counting(&list, &failing, false);
    assert_int_equal(totals.job_status, JOB_FAILED);
    assert_int_equal(totals.keys, 200000);

    struct counting whole = {.satisfied_at = KEYS, .failing_at = KEYS};
    totals = run_counting(&list, &whole, false);
    assert_int_equal(totals.job_status, 0);
    assert_int_equal(totals.keys, KEYS);
    remove_list(&list);
}

TEST(a_bad_record_matters_only_if_the_job_gets_that_far) {
    struct test_list list = make_numbers(100001);
    struct counting satisfied = {.satisfied_at = 100000, .failing_at = KEYS};
    assert_int_equal(run_counting(&list, &satisfied, false).job_status, 0);
    remove_list(&list);
}

TEST(no_batch_follows_a_bad_record_even_if_the_turn_is_given_up_early) {
    struct test_list list = make_numbers(100001);
    struct counting counting = {.satisfied_at = KEYS, .failing_at = KEYS, .hands_over = true};
    struct totals totals = run_counting(&list, &counting, false);
    assert_int_equal(totals.job_status, JOB_FAILED);
    assert_int_equal(totals.keys, 100001);
    remove_list(&list);
}

TEST(no_key_is_answered_during_a_checkpoint) {
    struct test_list list = make_numbers(KEYS);
    struct counting counting = {.satisfied_at = KEYS, .failing_at = KEYS, .hands_over = true};
    assert_int_equal(run_counting(&list, &counting, true).keys, KEYS);
    assert_int_equal(counting.keys_at_checkpoint, KEYS);
    remove_list(&list);
}

static int run_all(void *unused) {
    (void)unused;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_that_ends_early_does_not_stop_the_next),
        cmocka_unit_test(a_bad_record_matters_only_if_the_job_gets_that_far),
        cmocka_unit_test(no_batch_follows_a_bad_record_even_if_the_turn_is_given_up_early),
        cmocka_unit_test(no_key_is_answered_during_a_checkpoint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(void) {
    return in_scope(run_all, NULL);
}
