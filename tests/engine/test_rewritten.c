/* A file that is written anew, to the same size, at the moments when that is hardest to notice. */
#include "checks.h"

#include <fcntl.h>
#include <unistd.h>

enum { FILE_BYTES = 1 << 20, LINE_BYTES = 8, LOAN_BYTES = 64 << 10 };

struct fixture {
    struct test_list list;
    struct source *source;
    struct buffer chunk;
};

static void write_lines_of(char letter, const char *path) {
    static char text[FILE_BYTES];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = i % LINE_BYTES == LINE_BYTES - 1 ? '\n' : letter;
    int fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
    assert_int_equal(write_all(fd, text, sizeof text), sizeof text);
    /* The clock of a file system is too coarse to tell two quick writes apart. */
    const struct timespec times[] = {{.tv_sec = letter}, {.tv_sec = letter}};
    assert_int_equal(futimens(fd, times), 0);
    close(fd);
}

static size_t take_all(const void *context, const char *bytes, size_t size) {
    (void)context, (void)bytes;
    return size;
}

static size_t write_anew_and_take_all(const void *path, const char *bytes, size_t size) {
    write_lines_of('b', path);
    return take_all(NULL, bytes, size);
}

static bool borrow(struct fixture *fixture, size_t (*measure)(const void *, const char *, size_t),
                   struct loan *loan) {
    struct loan_request request = {.size = LOAN_BYTES,
                                   .into = &fixture->chunk,
                                   .measure = measure,
                                   .context = fixture->list.path};
    return fixture->source->functions->lend(fixture->source, &request, loan);
}

static bool completes(struct fixture *fixture, struct loan *loan) {
    struct failure failure = {0};
    complete_read(&loan->read, fixture->chunk.bytes, "list", &failure);
    return !has_failed(&failure);
}

/* Leaves the source past the start of the file. */
static int open_fixture(void **state) {
    struct fixture *fixture = *state = allocate_zeroed(sizeof *fixture);
    fixture->list = make_list(BYTES(""), FROM_FILE);
    write_lines_of('a', fixture->list.path);
    fixture->source = open_file_source(fixture->list.path, "list", NULL);
    struct loan loan;
    return !borrow(fixture, take_all, &loan) || !completes(fixture, &loan);
}

static int close_fixture(void **state) {
    struct fixture *fixture = *state;
    fixture->source->functions->close(fixture->source);
    remove_list(&fixture->list);
    release(fixture->chunk.bytes);
    release(fixture);
    return 0;
}

TEST(nothing_is_lent_of_a_file_that_changes_during_the_loan) {
    struct loan loan;
    assert_false(borrow(*state, write_anew_and_take_all, &loan));
}

TEST(a_postponed_read_fails_if_the_file_has_changed_since_the_loan) {
    struct fixture *fixture = *state;
    struct loan loan;
    assert_true(borrow(fixture, take_all, &loan));
    write_lines_of('b', fixture->list.path);
    assert_false(completes(fixture, &loan));
}

static int run_all(void *unused) {
    (void)unused;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(nothing_is_lent_of_a_file_that_changes_during_the_loan,
                                        open_fixture, close_fixture),
        cmocka_unit_test_setup_teardown(
            a_postponed_read_fails_if_the_file_has_changed_since_the_loan, open_fixture,
            close_fixture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}

int main(void) {
    return in_scope(run_all, NULL);
}
