#include "options/job.h"

#include "input/folders.h"
#include "input/survey.h"
#include "options/python_call.h"

enum { MOST_DEFAULT_THREADS = 16 }; /* more would only queue at the set */

struct job default_job(void) {
    return (struct job){.set = BITSIFT_OPTIONS_INIT,
                        .syntax = {.terminator = '\n'},
                        .threads = (unsigned)smaller(bitsift_usable_cores(), MOST_DEFAULT_THREADS),
                        .limit = NO_LIMIT,
                        .checkpoint_seconds = 60};
}

struct lists lists_of(const struct job *job, size_t first) {
    static const char *const standard_input = "-";
    const struct buffer *typed = &job->typed_keys;
    if (GIVEN(job, KEY))
        return list_of_typed_keys((bitsift_key){typed->bytes, typed->size}, job->syntax);
    if (job->operand_count <= first)
        return lists_at(&standard_input, 1, job->syntax);
    struct own_files own = {first ? job->operands[first - 1] : job->state, job->output_directory};
    struct lists lists =
        lists_in(job->operands + first, job->operand_count - first, job->syntax, own);
    refer_parquet_to_python(job, &lists);
    check_starts(&lists);
    return lists;
}

struct lists seen_lists_of(const struct job *job) {
    struct lists lists =
        lists_in((const char *const *)job->seen.bytes, job->seen.size / sizeof(char *), job->syntax,
                 (struct own_files){.set = job->state});
    refer_parquet_to_python(job, &lists);
    return lists;
}
