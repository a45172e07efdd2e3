/* dedup --exact against a model that knows each key by its number. The hash is cut to a few bits,
 * so that different keys nearly always collide, in the table and in the partitions. */
#include "checks.h"

#include "backends/exact/exact.h"
#include "jobs/adding.h"

#include <stdio.h>
#include <unistd.h>

enum pattern { NO_REPEATS, ALL_REPEATED, ONE_HOT_KEY, RANDOM_REPEATS, PATTERNS };

struct trial {
    enum pattern pattern;
    size_t lines, key_bytes;
    uint64_t memory, hash_mask;
    unsigned threads;
    enum way way; /* a packed file is not mapped, so its keys are copied */
};

static size_t number_at(const struct trial *trial, size_t line) {
    size_t scrambled = (line + 1) * UINT64_C(0x9e3779b97f4a7c15) >> 33;
    switch (trial->pattern) {
    case NO_REPEATS:
        return line;
    case ALL_REPEATED:
        return line % (trial->lines / 2);
    case ONE_HOT_KEY: /* which first comes when memory is full */
        return line > trial->lines / 2 && scrambled % 4 ? trial->lines : line;
    default:
        return scrambled % (trial->lines * 3 / 4);
    }
}

/* Keys differ only at their ends, and many are the start of another. */
static void append_key(struct buffer *text, size_t number, size_t key_bytes) {
    size_t padding = number % 2 ? key_bytes : number % 301;
    reserve(text, text->size + padding + 24);
    memset(text->bytes + text->size, 'x', padding);
    text->size += padding;
    text->size += (size_t)sprintf(text->bytes + text->size, "%zu\n", number);
}

static struct buffer run_exact(const struct trial *trial, bitsift_key text) {
    struct test_list list = make_list(text, trial->way);
    struct job job = {.given = OPTION(EXACT) | OPTION(MEMORY),
                      .set = BITSIFT_OPTIONS_INIT,
                      .syntax = LINES,
                      .threads = trial->threads,
                      .limit = NO_LIMIT};
    job.set.max_bytes = trial->memory;
    choose_format(&job.syntax);
    const char *path = list.path;
    struct lists lists = lists_at(&path, 1, job.syntax);
    struct target *target = open_exact(&job, &lists, trial->hash_mask);
    target->most_threads = trial->threads; /* more than so little memory would get */
    struct adding adding;
    struct pass pass = adding_pass(&adding, target, &job, VERB_ADD_IF_NEW);
    pass.printing = PRINT_SELECTED;

    FILE *printed = tmpfile();
    pass.outputs = &(struct outputs){.kept.fd = fileno(printed)};
    struct totals totals = run_pass(target, pass, &lists);

    close_target(target);
    remove_list(&list);
    assert_int_equal(totals.job_status, 0);
    assert_int_equal(totals.keys, trial->lines);

    struct buffer output = {0};
    reserve(&output, text.size + 1);
    assert_int_equal(fseek(printed, 0, SEEK_SET), 0);
    output.size = fread(output.bytes, 1, text.size + 1, printed);
    fclose(printed);
    return output;
}

static void try_each_pattern(struct trial trial) {
    for (trial.pattern = 0; trial.pattern < PATTERNS; trial.pattern++) {
        struct buffer text = {0}, expected = {0};
        bool *is_seen = calloc(trial.lines + 1, sizeof *is_seen);
        for (size_t line = 0; line < trial.lines; line++) {
            size_t number = number_at(&trial, line);
            append_key(&text, number, trial.key_bytes);
            if (!is_seen[number])
                append_key(&expected, number, trial.key_bytes);
            is_seen[number] = true;
        }
        struct buffer output = run_exact(&trial, (bitsift_key){text.bytes, text.size});
        assert_int_equal(output.size, expected.size);
        assert_true(memcmp(output.bytes, expected.bytes, expected.size) == 0);
        release(output.bytes);
        release(expected.bytes);
        release(text.bytes);
        free(is_seen);
    }
}

TEST(in_memory) {
    try_each_pattern((struct trial){0, 30000, 20, 1 << 30, 0xff, 4, FROM_FILE});
    try_each_pattern((struct trial){0, 30000, 20, 1 << 30, 0xff, 3, GZIPPED});
    try_each_pattern((struct trial){0, 2000, 20, 1 << 30, 0, 1, FROM_FILE});
}

TEST(past_memory) {
    try_each_pattern((struct trial){0, 40000, 20, 1000000, 0x3ff, 1, GZIPPED});
    try_each_pattern((struct trial){0, 40000, 20, 1000000, 0x3f, 3, FROM_FILE});
    try_each_pattern((struct trial){0, 300000, 20, 1000000, UINT64_MAX, 4, GZIPPED});
}

/* No partition gets smaller by being dealt out again. */
TEST(with_one_hash_for_all_keys) {
    try_each_pattern((struct trial){0, 1500, 5000, 1000000, 0, 2, GZIPPED});
}

TEST(with_keys_that_are_larger_than_memory) {
    try_each_pattern((struct trial){0, 24, 1500000, 1000000, 1, 2, FROM_FILE});
}

static int run_all(void *unused) {
    (void)unused;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(in_memory),
        cmocka_unit_test(past_memory),
        cmocka_unit_test(with_one_hash_for_all_keys),
        cmocka_unit_test(with_keys_that_are_larger_than_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(void) {
    return in_scope(run_all, NULL);
}
