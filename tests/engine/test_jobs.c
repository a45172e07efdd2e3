/* Whole jobs through engine.h. The linker sends the engine's and the library's allocations here, so
 * that each can be made to fail, and all can be counted. */
#include "checks.h"

#include "engine.h"

#include "common/paths.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* ---- Allocations ---- */

static atomic_long allocations, failing_allocation = -1, live_blocks, most_live_blocks,
                                mapped_bytes_now;

/* NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */
__typeof__(malloc) __real_malloc, __wrap_malloc;
__typeof__(calloc) __real_calloc, __wrap_calloc;
__typeof__(realloc) __real_realloc, __wrap_realloc;
__typeof__(aligned_alloc) __real_aligned_alloc, __wrap_aligned_alloc;
__typeof__(posix_memalign) __real_posix_memalign, __wrap_posix_memalign;
__typeof__(free) __real_free, __wrap_free;
__typeof__(mmap) __real_mmap, __wrap_mmap;
__typeof__(munmap) __real_munmap, __wrap_munmap;

static bool is_to_fail(void) {
    if (allocations++ != failing_allocation)
        return false;
    errno = ENOMEM;
    return true;
}

static void *count_block(void *block) {
    if (block && ++live_blocks > most_live_blocks)
        most_live_blocks = live_blocks;
    return block;
}

void *__wrap_malloc(size_t size) {
    return is_to_fail() ? NULL : count_block(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
    return is_to_fail() ? NULL : count_block(__real_calloc(count, size));
}

void *__wrap_realloc(void *block, size_t size) {
    if (is_to_fail())
        return NULL;
    return block ? __real_realloc(block, size) : count_block(__real_malloc(size));
}

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
    return is_to_fail() ? NULL : count_block(__real_aligned_alloc(alignment, size));
}

int __wrap_posix_memalign(void **block, size_t alignment, size_t size) {
    if (is_to_fail() || __real_posix_memalign(block, alignment, size) != 0)
        return ENOMEM;
    count_block(*block);
    return 0;
}

void __wrap_free(void *block) {
    live_blocks -= block != NULL;
    __real_free(block);
}

static long whole_pages(size_t size) {
    long page = sysconf(_SC_PAGESIZE);
    return ((long)size + page - 1) / page * page;
}

void *__wrap_mmap(void *place, size_t size, int protection, int flags, int fd, off_t offset) {
    void *pages =
        is_to_fail() ? MAP_FAILED : __real_mmap(place, size, protection, flags, fd, offset);
    if (pages != MAP_FAILED && !(flags & MAP_FIXED))
        mapped_bytes_now += whole_pages(size);
    return pages;
}

int __wrap_munmap(void *pages, size_t size) {
    mapped_bytes_now -= whole_pages(size);
    return __real_munmap(pages, size);
}
/* NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp) */

/* ---- A caller ---- */

struct run {
    const char *command; /* NULL for dedup */
    struct setting settings[8];
    const char *operands[3];
    struct task *task;
    int output; /* 0 to have the records summed up */
    bool cancels_at_first_output;

    struct scope *scope;
    enum job_status status;
    struct counts counts;
    uint64_t checksum, progress_bytes;
    atomic_int errors, system_error;
    char error[256];
};

static void hear(void *context, const struct message *message) {
    struct run *run = context;
    if (message->is_warning || run->errors++)
        return;
    run->system_error = message->system_error;
    snprintf(run->error, sizeof run->error, "%s", message->text);
}

static void watch(void *context, const struct progress *progress) {
    struct run *run = context;
    run->progress_bytes = larger(run->progress_bytes, progress->bytes);
}

static bool sum_up(void *context, const void *bytes, size_t size) {
    struct run *run = context;
    for (size_t i = 0; i < size; i++)
        run->checksum = run->checksum * 31 + ((const uint8_t *)bytes)[i];
    if (run->cancels_at_first_output)
        cancel_scope(run->scope);
    return true;
}

static void *perform(void *context) {
    struct run *run = context;
    struct description description = {
        run->command ? run->command : "dedup", run->settings, 0, run->operands, 0, run->task};
    while (run->settings[description.setting_count].option)
        description.setting_count++;
    while (run->operands[description.operand_count])
        description.operand_count++;
    run->scope = open_scope(&(struct caller){.context = run,
                                             .hear = hear,
                                             .watch = watch,
                                             .output = run->output,
                                             .write = run->output ? NULL : sum_up,
                                             .allows_mapping = true});
    if (!run->scope) {
        run->status = JOB_FAILED;
        run->system_error = errno;
        return NULL;
    }
    struct result result;
    run->status = run_job(run->scope, &description, &result);
    run->counts = result.counts;
    close_scope(run->scope);
    return NULL;
}

static struct run performed(struct run run) {
    perform(&run);
    return run;
}

/* ---- Files ---- */

static void write_numbers(const char *path, const char *before, const char *after, int count,
                          int distinct) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (int i = 0; i < count; i++)
        fprintf(file, "%s%d%s\n", before, i % distinct, after);
    assert_int_equal(fclose(file), 0);
}

static int count_entries(const char *folder) {
    DIR *entries = opendir(folder);
    int count = -2;
    while (entries && readdir(entries))
        count++;
    return entries && closedir(entries) == 0 ? count : 0;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
    (void)status, (void)type, (void)walk;
    return remove(path);
}

static void remove_tree(const char *path) {
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* ---- The tests ---- */

TEST(a_job_gives_its_caller_the_records_the_counts_and_the_progress) {
    write_numbers("twice", "", "", 2000, 1000);
    write_numbers("once", "", "", 1000, 1000);
    struct run twice = performed((struct run){.operands = {"twice"}});
    struct run once = performed((struct run){.operands = {"once"}});
    assert_int_equal(twice.status, JOB_SUCCEEDED);
    assert_int_equal(twice.counts.records, 2000);
    assert_int_equal(twice.counts.kept, 1000);
    assert_int_equal(twice.checksum, once.checksum);
    assert_int_equal(once.progress_bytes, 10 * 2 + 90 * 3 + 900 * 4);
}

TEST(a_failure_comes_back_with_its_cause) {
    struct run run = performed((struct run){.operands = {"missing"}});
    assert_int_equal(run.status, JOB_FAILED);
    assert_int_equal(run.system_error, ENOENT);
    run = performed(
        (struct run){.settings = {{"keys", "url"}, {"bitmap", NULL}}, .operands = {"once"}});
    assert_int_equal(run.status, JOB_FAILED);
    assert_int_equal(run.system_error, 0);
    assert_non_null(strstr(run.error, "only integers"));
    run = performed(
        (struct run){.settings = {{"capacity", "10"}, {"no-grow", NULL}}, .operands = {"once"}});
    assert_int_equal(run.status, JOB_MET_FULL_SET);
    assert_int_equal(performed((struct run){.command = "serve"}).status, JOB_FAILED);
    assert_int_equal(performed((struct run){.settings = {{"nothing", NULL}}}).status, JOB_FAILED);
}

TEST(a_thread_that_dies_ends_the_others_and_is_heard_once) {
    write_numbers("long", "a line with the number ", "", 400000, 400000);
    int descriptors = count_entries("/proc/self/fd"), full = open("/dev/full", O_WRONLY);
    for (int round = 0; round < 20; round++) {
        struct run run = performed(
            (struct run){.settings = {{"threads", "8"}}, .operands = {"long"}, .output = full});
        assert_int_equal(run.status, JOB_FAILED);
        assert_int_equal(run.system_error, ENOSPC);
        assert_int_equal(run.errors, 1);
    }
    close(full);
    assert_int_equal(count_entries("/proc/self/fd"), descriptors);
    assert_int_equal(live_blocks, 0);
}

TEST(a_cancelled_job_stops_waiting_for_its_input) {
    int ends[2];
    char path[32];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "a\n", 2), 2);
    snprintf(path, sizeof path, "/proc/self/fd/%d", ends[0]);
    struct run run = performed((struct run){.settings = {{"dropped", "left-out"}},
                                            .operands = {path},
                                            .cancels_at_first_output = true});
    assert_int_equal(run.status, JOB_WAS_CANCELLED);
    assert_int_equal(run.counts.kept, 1);
    assert_int_not_equal(access("left-out", F_OK), 0);
    close(ends[0]);
    close(ends[1]);
}

TEST(jobs_run_side_by_side_and_one_that_fails_takes_no_other_along) {
    struct run runs[] = {
        {.settings = {{"threads", "3"}}, .operands = {"long", "long"}},
        {.settings = {{"exact", NULL}, {"memory", "1MB"}}, .operands = {"long", "long"}},
        {.settings = {{"error-rate", "1e-15"}}, .operands = {"long", "long"}},
        {.settings = {{"keys", "int"}}, .operands = {"once", "long"}},
    };
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, perform, &runs[i]), 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
    uint64_t expected = performed((struct run){.operands = {"long"}}).checksum;
    for (int i = 0; i < 3; i++) {
        assert_int_equal(runs[i].status, JOB_SUCCEEDED);
        assert_int_equal(runs[i].checksum, expected);
    }
    assert_int_equal(runs[3].status, JOB_FAILED);
}

/* A scope would hide what each list or batch forgot to give back. */
TEST(nothing_piles_up_from_list_to_list) {
    long most[2];
    assert_int_equal(mkdir("many", 0777), 0);
    for (int size = 0; size < 2; size++) {
        for (int i = 0; i < 20 + 200 * size; i++) {
            char path[32];
            snprintf(path, sizeof path, "many/%d.csv", i);
            write_numbers(path, "\"a, b\",", "", 10, 10);
        }
        most_live_blocks = 0;
        struct run run = performed((struct run){.settings = {{"field", "2"},
                                                             {"threads", "1"},
                                                             {"output-dir", "many-out"},
                                                             {"force", NULL}},
                                                .operands = {"many"}});
        assert_int_equal(run.status, JOB_SUCCEEDED);
        most[size] = most_live_blocks;
    }
    assert_in_range(most[1] - most[0], 0, 200 * 2); /* each has a path, and one for its output */
}

static void fail_each_allocation(struct run run) {
    int descriptors = count_entries("/proc/self/fd");
    allocations = 0;
    struct run sound = performed(run);
    assert_int_equal(sound.status, JOB_SUCCEEDED);
    long count = allocations, failures = 0;
    for (long i = 0; i < count; i += 1 + count / 400) {
        remove_tree("out");
        assert_int_equal(mkdir("out", 0777), 0);
        allocations = 0;
        failing_allocation = i;
        struct run tried = performed(run);
        failing_allocation = -1;
        if (live_blocks || mapped_bytes_now || count_entries("/proc/self/fd") != descriptors)
            fail_msg("allocation %ld failed (%s), and something was kept", i, tried.error);
        if (tried.status == JOB_SUCCEEDED) { /* it did without a thread or a guess */
            assert_int_equal(tried.checksum, sound.checksum);
            assert_int_equal(tried.counts.kept, sound.counts.kept);
            continue;
        }
        failures++;
        if (tried.status != JOB_FAILED || tried.system_error != ENOMEM)
            fail_msg("allocation %ld failed, and the job said: %s", i, tried.error);
        assert_int_not_equal(access("out/.kept.gz.bitsift-tmp", F_OK), 0);
    }
    assert_true(failures > 10);
    remove_tree("out");
    assert_int_equal(mkdir("out", 0777), 0);
}

TEST(all_is_given_back_whichever_allocation_fails) {
    assert_int_equal(mkdir("in", 0777) | mkdir("in/deep", 0777) | mkdir("out", 0777), 0);
    write_numbers("in/plain.jsonl", "{\"text\": \"Caf\\u00e9 ", "\"}", 9000, 5000);
    write_numbers("table.csv", "\"Row, \"\"", "\"\"\",x", 9000, 5000);
    write_numbers("texts.jsonl", "{\"text\": \"a line that all have\\nthe line of text ", "\"}",
                  9000, 5000);
    write_numbers("hosts", "0.0.0.0 a.example h", ".example", 300, 200);
    write_numbers("wide", "ONE OF THE LINES THAT DO NOT FIT IN A MEGABYTE, WITH THE NUMBER ", "",
                  20000, 15000);
    struct run packing = {.settings = {{"output", "in/deep/packed.jsonl.gz"}},
                          .operands = {"in/plain.jsonl"}};
    assert_int_equal(performed(packing).status, JOB_SUCCEEDED);
    struct run listing = {.settings = {{"keys", "domain"}, {"state", "hosts.bsf"}},
                          .operands = {"hosts"}};
    assert_int_equal(performed(listing).status, JOB_SUCCEEDED);

    const struct run runs[] = {
        {.settings = {{"field", "text"}, {"threads", "3"}}, .operands = {"in"}},
        {.settings = {{"field", "1"},
                      {"no-header", NULL},
                      {"error-rate", "1e-9"},
                      {"output", "out/kept.gz"},
                      {"dropped", "out/rest"}},
         .operands = {"table.csv"}},
        {.settings = {{"exact", NULL}, {"memory", "1MB"}, {"ignore-case", NULL}, {"seen", "once"}},
         .operands = {"wide"}},
        {.settings = {{"field", "text"},
                      {"state", "out/state"},
                      {"output-dir", "out/inner"},
                      {"threads", "2"}},
         .operands = {"in"}},
        {.settings = {{"field", "text"}, {"near", NULL}, {"threads", "3"}}, .operands = {"in"}},
        {.settings = {{"field", "text"}, {"paragraphs", NULL}, {"ngram", "3"}, {"threads", "2"}},
         .operands = {"texts.jsonl"}},
        {.settings = {{"bitmap", NULL}, {"sort", NULL}}, .operands = {"twice"}},
        {.command = "check", .settings = {{"explain", NULL}}, .operands = {"hosts.bsf", "hosts"}},
    };
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++)
        fail_each_allocation(runs[i]);
}

static void assert_same_files(const char *one, const char *other) {
    FILE *first = fopen(one, "r"), *second = fopen(other, "r");
    assert_true(first && second);
    for (int byte = 0; byte != EOF;)
        assert_int_equal(byte = getc_unlocked(first), getc_unlocked(second));
    assert_int_equal(fclose(first) | fclose(second), 0);
}

/* The Python tests have the steps' behaviour. This brings them under the sanitizers. */
static void perform_steps(struct setting way, const char *input, void (*do_task)(struct run)) {
    static char secrets[2 * BITSIFT_SECRET_BYTES];
    for (size_t i = 0; i < sizeof secrets; i++)
        secrets[i] = (char)(i * i * 0x9e3779b97f4a7c15 >> 56);
    const char *key_file = "dealt", *answer_files[] = {"answers-0", "answers-1"}, *label = "0";
    struct task task = {.report = "report",
                        .draft_suffix = ".draft",
                        .lease = input,
                        .key_file = key_file,
                        .secrets = {secrets, sizeof secrets},
                        .answer_files = {answer_files, 2},
                        .key_files = {&key_file, 1},
                        .names = {&input, 1},
                        .labels = {&label, 1}};
    struct run run = {
        .settings = {way, {"force", NULL}, {"threads", "3"}, {"output-dir", "one-machine"}},
        .operands = {input}};
    assert_int_equal(performed(run).status, JOB_SUCCEEDED);
    run.settings[3].value = "steps";
    run.settings[4] = (struct setting){"memory", "1MB"};
    run.task = &task;
    const enum step steps[] = {STEP_PLAN, STEP_DEAL, STEP_SETTLE, STEP_SETTLE, STEP_WRITE};
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        task.step = steps[i];
        task.partition = i % 2;
        do_task(run);
        assert_int_equal(performed(run).status, JOB_SUCCEEDED);
    }
    assert_same_files(path_in("steps", input).text, path_in("one-machine", input).text);
}

static void perform_and_succeed(struct run run) {
    assert_int_equal(performed(run).status, JOB_SUCCEEDED);
}

TEST(the_steps_of_many_machines_give_the_output_of_one) {
    const struct setting ways[] = {{"ignore-case", NULL}, {"near", NULL}, {"paragraphs", NULL}};
    write_numbers("texts", "a text of some words, with the number ", "", 30000, 17000);
    write_numbers("few", "a text of some words, with the number ", "", 30, 17);
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        perform_steps(ways[i], "texts", perform_and_succeed);
    perform_steps(ways[2], "few", fail_each_allocation);
}

int main(void) {
    char folder[] = "/tmp/bitsift-jobs-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) < 0)
        return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_job_gives_its_caller_the_records_the_counts_and_the_progress),
        cmocka_unit_test(a_failure_comes_back_with_its_cause),
        cmocka_unit_test(a_thread_that_dies_ends_the_others_and_is_heard_once),
        cmocka_unit_test(a_cancelled_job_stops_waiting_for_its_input),
        cmocka_unit_test(jobs_run_side_by_side_and_one_that_fails_takes_no_other_along),
        cmocka_unit_test(nothing_piles_up_from_list_to_list),
        cmocka_unit_test(all_is_given_back_whichever_allocation_fails),
        cmocka_unit_test(the_steps_of_many_machines_give_the_output_of_one),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove_tree(folder);
    return failures;
}
