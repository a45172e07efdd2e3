#include "jobs/parquet_outputs.h"

#include "common/paths.h"
#include "input/parquet.h"
#include "options/address.h"

static bool prints_only_text(const struct job *job) {
    return GIVEN(job, EXPLAIN) || GIVEN(job, ANSWERS);
}

void check_parquet_options(const struct job *job, const struct lists *lists) {
    size_t first = present_caller()->parquet ? find_parquet_list(lists) : lists->count;
    if (first == lists->count)
        return;
    const char *path = lists->paths[first];
    if (GIVEN(job, SORT))
        die("%s: is Parquet, and --sort writes bare values in place of its rows", path);
    if (prints_only_text(job) && job->output_directory)
        die("%s: is Parquet, and --explain and --answers write text; give -o, not --output-dir",
            path);
    if (job->state && is_address(job->state))
        die("%s: is Parquet, whose rows stay in order, and a state in a server may hold some back; "
            "keep the state in a file",
            path);
}

static void require_parquet_file(const char *output, const char *input, const struct lists *lists) {
    struct stat status;
    if (is_standard_stream(output) || names_descriptor(output) ||
        (find_file(output, &status) && !S_ISREG(status.st_mode)))
        die("%s: is Parquet, which is written only as a whole file; give -o a path, or use "
            "--output-dir",
            input);
    if (!has_parquet_name(output) && find_list_at(lists, output) == lists->count)
        die("%s: would be Parquet, as %s is; end its name with .parquet", output, input);
}

struct parquet_inputs parquet_inputs_for(const char *output, const struct job *job,
                                         const struct lists *lists) {
    const struct caller *caller = present_caller();
    if (is_standard_stream(output) && !caller->write && caller->output < 0)
        return (struct parquet_inputs){0};
    size_t first = caller->parquet ? find_parquet_list(lists) : lists->count;
    if (first == lists->count || prints_only_text(job)) {
        if (has_parquet_name(output))
            die("%s: would be text, as Parquet is written only from rows of Parquet; give it "
                "another name",
                output);
        return (struct parquet_inputs){0};
    }
    require_parquet_file(output, lists->paths[first], lists);
    const char **paths = resize(NULL, lists->count * sizeof *paths);
    size_t count = 0;
    for (size_t i = 0; i < lists->count; i++) {
        /* Spark leaves an empty _SUCCESS beside its files. */
        if (is_parquet_list(lists, i))
            paths[count++] = lists->paths[i];
        else if (!is_named_file(lists, i) || stat_list(lists->paths[i]).st_size)
            die("%s is Parquet and %s is not, so one output cannot hold both", lists->paths[first],
                list_name(lists->paths[i]));
    }
    return (struct parquet_inputs){paths, count};
}
