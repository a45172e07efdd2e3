/* A unit of the test's own, whose keys are a line's words. It cuts out those that were seen, and
 * drops a line that has nothing left. */
#include "checks.h"

#include "backends/exact/exact.h"
#include "backends/sieve/sieve.h"
#include "bitsift_sieve.h"
#include "jobs/adding.h"

#include <stdio.h>

enum { LINE_COUNT = 60000, WORD_COUNT = 150000 };

static void make_words(const void *context, bitsift_key text, struct records *records) {
    (void)context;
    for (const char *at = text.data; at < end_of(text);) {
        const char *end = memchr(at, ' ', (size_t)(end_of(text) - at));
        add_key(records, span_between(at, end));
        at = end + 1;
    }
}

static uint8_t keep_new_words(const void *context, const struct answered_record *record,
                              struct buffer *rewriting) {
    (void)context;
    if (!memchr(record->answers, 0, record->key_count))
        return 1;
    for (size_t i = 0; i < record->key_count; i++)
        if (record->answers[i])
            append(rewriting, record->keys[i].data, record->keys[i].size + 1);
    return verdict_of_any(record);
}

struct model {
    struct buffer text, kept, dropped;
};

/* Each line has up to seven words, with a space after each. */
static struct model make_model(void) {
    struct model model = {0};
    bool *is_seen = allocate_zeroed(WORD_COUNT);
    uint64_t random = 1;
    for (size_t line = 0; line < LINE_COUNT; line++) {
        size_t start = model.text.size, kept_start = model.kept.size;
        for (size_t i = 0; i < line % 8; i++) {
            random = random * 6364136223846793005 + 1442695040888963407;
            size_t number = (random >> 33) % WORD_COUNT;
            char word[32];
            size_t size = (size_t)snprintf(word, sizeof word, "word-number-%zu ", number);
            append(&model.text, word, size);
            if (!is_seen[number])
                append(&model.kept, word, size);
            is_seen[number] = true;
        }
        append(&model.text, "\n", 1);
        if (line % 8 && model.kept.size == kept_start)
            append(&model.dropped, model.text.bytes + start, model.text.size - start);
        else
            append(&model.kept, "\n", 1);
    }
    return model;
}

static void assert_holds(FILE *file, struct buffer expected) {
    char *bytes = resize(NULL, expected.size + 1);
    assert_int_equal(fseek(file, 0, SEEK_SET), 0);
    assert_int_equal(fread(bytes, 1, expected.size + 1, file), expected.size);
    assert_true(memcmp(bytes, expected.bytes, expected.size) == 0);
    fclose(file);
}

enum answerer_kind { SIEVE, FILTER, EXACT_ON_DISK, KINDS };

static struct target *open_kind(enum answerer_kind kind, struct job *job, struct lists *lists) {
    if (kind == SIEVE)
        return open_sieve(job, lists, BITSIFT_SIEVE_BITS);
    if (kind == FILTER)
        return backend_for(NULL)->open_or_create(NULL, job, lists);
    job->given = OPTION(EXACT) | OPTION(MEMORY);
    job->set.max_bytes = 1000000;
    struct target *target = open_exact(job, lists, UINT64_MAX);
    target->most_threads = job->threads;
    return target;
}

TEST(records_with_any_number_of_keys_are_kept_dropped_or_rewritten) {
    struct model model = make_model();
    struct test_list list = make_list((bitsift_key){model.text.bytes, model.text.size}, FROM_FILE);
    for (unsigned trial = 0; trial < 2 * KINDS; trial++) {
        struct job job = default_job();
        job.threads = trial % 2 ? 4 : 1;
        choose_format(&job.syntax);
        const char *path = list.path;
        struct lists lists = lists_at(&path, 1, job.syntax);
        struct target *target = open_kind(trial / 2, &job, &lists);
        struct adding adding;
        struct pass pass = adding_pass(&adding, target, &job, VERB_ADD_IF_NEW);
        FILE *kept = tmpfile(), *dropped = tmpfile();
        pass.key_maker.make_keys = make_words;
        pass.decider.decide = keep_new_words;
        pass.printing = PRINT_SELECTED;
        pass.outputs = &(struct outputs){
            .kept.fd = fileno(kept), .dropped.fd = fileno(dropped), .has_dropped = true};
        struct totals totals = run_pass(target, pass, &lists);
        close_target(target);
        assert_int_equal(totals.job_status, 0);
        assert_int_equal(totals.counts.records, LINE_COUNT);
        assert_int_equal(totals.counts.kept, count_byte(model.kept.bytes, model.kept.size, '\n'));
        assert_holds(kept, model.kept);
        assert_holds(dropped, model.dropped);
    }
    remove_list(&list);
}

static int run_all(void *unused) {
    (void)unused;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_with_any_number_of_keys_are_kept_dropped_or_rewritten),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(void) {
    return in_scope(run_all, NULL);
}
