/* All that passes between a running job and the program that started it. */
#ifndef ENGINE_CALLER_H
#define ENGINE_CALLER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The first four are the tool's exit statuses. */
enum job_status {
    JOB_SUCCEEDED,
    JOB_SELECTED_NOTHING,
    JOB_FAILED,
    JOB_MET_FULL_SET,
    JOB_WAS_CANCELLED,
    JOB_LOST_ITS_READER, /* the output is a pipe, and its other end was closed */
};

struct message {
    const char *text; /* one line, without control characters */
    bool is_warning;
    int system_error; /* the errno behind a failure, EBADMSG for a set that is unsound, or 0 */
};

/* How far one reading of the lists has come. It is told at the start, and after each batch. */
struct progress {
    uint64_t bytes, total_bytes; /* as they are stored; the total is 0 if it is not known */
    uint64_t records;
    bool writes_output; /* to the caller's descriptor */
    bool has_ended;
};

/* ---- Parquet. The engine has no code for it, and sees each row as a line of JSON. ---- */

/* The names on the way to a field, each with a NUL after it. */
struct field_path {
    const char *names;
    size_t size;
    bool is_optional;
};

/* Some rows, or none at the file's end. The text lasts until the reader's next call. */
struct json_rows {
    const char *text;
    size_t size;
    uint64_t bytes_read; /* the share of the file that the rows so far stand for */
};

enum row_fate { ROW_LEFT_OUT, ROW_KEPT, ROW_REWRITTEN };

/* What becomes of an input's next rows. */
struct chosen_rows {
    const char *input;
    const uint8_t *fates;
    size_t count;
    /* The field's new text in each rewritten row, laid out as Arrow's large strings are. */
    struct field_path field;
    size_t rewritten_count;
    const void *offsets; /* of int64_t, which may not be aligned */
    const char *texts;
    size_t text_bytes;
};

/* Each returns NULL or false to fail the job, and then the caller knows why. Different readers and
 * writers may be used at once. */
struct parquet_library {
    /* The rows have these fields, or all if there are none. */
    void *(*open_reader)(void *context, const char *path, const struct field_path *fields,
                         size_t field_count);
    bool (*read)(void *reader, struct json_rows *rows);
    /* The writer takes the rows from the inputs itself. */
    void *(*open_writer)(void *context, int fd, const char *const *inputs, size_t input_count);
    bool (*write)(void *writer, const struct chosen_rows *rows);
    bool (*finish)(void *writer);
    void (*close)(void *reader_or_writer);
};

/* ---- The caller ---- */

/* The functions are called on any of the job's threads. Only `hear` can be called on two at once.
 */
struct caller {
    void *context;
    void (*hear)(void *context, const struct message *message);
    void (*watch)(void *context, const struct progress *progress); /* optional */

    /* Records that the job sends to no file go to `write` or, if that is NULL, to the descriptor.
     * With -1 they go nowhere. The caller ignores SIGPIPE, for this and for a server's socket. */
    int output;
    /* Gets whole records. A size of 0 asks that those so far be made to last, as their keys are
     * about to be saved. It returns false to fail the job. */
    bool (*write)(void *context, const void *bytes, size_t size);

    /* Exact dedup then saves a copy of each key. But a mapped file that is cut short raises SIGBUS,
     * so the caller must have a handler that calls die_of_lost_mapping. */
    bool allows_mapping;

    const struct parquet_library *parquet; /* optional */
};

struct counts {
    uint64_t records, kept; /* a header is no record */
};

static inline void add_counts(struct counts *counts, struct counts more) {
    counts->records += more.records;
    counts->kept += more.kept;
}

struct list_result {
    const char *input;
    const char *output; /* NULL unless the list has one of its own */
    struct counts counts;
    struct counts with_keys; /* the same, without the lines that were set aside */
};

/* Its memory lasts until the job's scope is closed. */
struct result {
    struct counts counts;
    uint64_t paragraphs, repeated_paragraphs;
    double seconds;
    size_t list_count;
    struct list_result *lists; /* those that were to be read, so not the finished inputs */
};

#endif
