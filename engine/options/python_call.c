#include "options/python_call.h"

#include "common/paths.h"

/* A shell's * may have given thousands. */
enum { MOST_SHOWN_BYTES = 2000 };

static void append_text(struct buffer *line, const char *text) {
    append(line, text, strlen(text));
}

/* The message escapes control characters, in a way that Python reads. */
static void append_string(struct buffer *line, const char *text) {
    append_text(line, "\"");
    for (; *text; text++) {
        append(line, "\\", *text == '"' || *text == '\\');
        append(line, text, 1);
    }
    append_text(line, "\"");
}

static void append_strings(struct buffer *line, const char *const *texts, size_t count) {
    size_t start = line->size;
    append(line, "[", count != 1);
    for (size_t i = 0; i < count; i++) {
        append_text(line, i ? ", " : "");
        append_string(line, texts[i]);
    }
    append(line, "]", count != 1);
    if (line->size - start > MOST_SHOWN_BYTES) {
        line->size = start;
        append_text(line, "your_list_of_paths");
    }
}

static void append_keyword(struct buffer *line, const struct job *job, enum option_id id) {
    append_text(line, ", ");
    for (const char *letter = option_specs[id].name; *letter; letter++)
        append(line, *letter == '-' ? "_" : letter, 1);
    append_text(line, option_specs[id].value ? "=" : "=True");
    struct buffer values = {0};
    const struct given_option *given = (const void *)job->given_options.bytes;
    for (size_t i = 0; i < job->given_options.size / sizeof *given; i++)
        if (given[i].id == id && given[i].value)
            append(&values, &given[i].value, sizeof(char *));
    if (values.size)
        append_strings(line, (const char *const *)values.bytes, values.size / sizeof(char *));
}

static void append_call(struct buffer *line, const struct job *job) {
    const option_mask counting = OPTION(COUNT) | OPTION(SILENT);
    const option_mask keywords =
        job->given & ~(counting | OPTION(STATS) | OPTION(JSON) | OPTION(QUIET));
    size_t sets = strcmp(job->command, "check") == 0;
    append_text(line, "import bitsift; print(bitsift.");
    append_text(line, job->command);
    append_text(line, "(");
    if (sets) {
        append_string(line, job->operands[0]);
        append_text(line, ", ");
    }
    if (job->operand_count > sets)
        append_strings(line, job->operands + sets, job->operand_count - sets);
    else
        append_string(line, "-");
    for (enum option_id id = 0; id < OPTION_COUNT; id++)
        if (has_option(keywords, id))
            append_keyword(line, job, id);
    if (!(job->given & (counting | OPTION(OUTPUT) | OPTION(OUTPUT_DIR))))
        append_text(line, GIVEN(job, EXPLAIN) || GIVEN(job, ANSWERS) ? ", output=\"-\""
                          : GIVEN(job, LIMIT)                        ? ", output=\"out.parquet\""
                                                                     : ", output_dir=\"out\"");
    append_text(line, ").kept)");
}

static void append_conversion(struct buffer *line, const char *path, const char *converted) {
    append_text(line, "import json, pyarrow.parquet as pq; open(");
    append_string(line, converted);
    append_text(line, ", \"x\").writelines(json.dumps(row, default=str) + \"\\n\" for rows in "
                      "pq.ParquetFile(");
    append_string(line, path);
    append_text(line, ").iter_batches() for row in rows.to_pylist())");
}

void refer_parquet_to_python(const struct job *job, const struct lists *lists) {
    size_t first = present_caller()->parquet ? lists->count : find_parquet_list(lists);
    if (first == lists->count)
        return;
    const char *path = lists->paths[first];
    struct buffer line = {0};
    if (strcmp(job->command, "dedup") == 0 || strcmp(job->command, "check") == 0) {
        append_call(&line, job);
        die("%s: is Parquet, which the Python package reads. After pip install pyarrow, run this "
            "in Python: %.*s",
            path, (int)line.size, line.bytes);
    }
    struct path converted = format_path("%s.jsonl", last_name(path));
    append_conversion(&line, path, converted.text);
    die("%s: is Parquet, which %s cannot read. To get %s in its place, run this in Python: %.*s",
        path, job->command, converted.text, (int)line.size, line.bytes);
}
