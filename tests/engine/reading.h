/* Reads text through the engine's reader and record formats, and writes down what came out. The
 * tests and the fuzzer share it. */
#ifndef READING_H
#define READING_H

#include "input/reader.h"

/* Runs the work in a scope whose messages go to standard error, and returns its status. */
int in_scope(int (*work)(void *context), void *context);

enum way {
    FROM_FILE = 0,
    FROM_PIPE = 1 << 0,
    GZIPPED = 1 << 1,      /* the text is packed first */
    NAMED_AS_GZIP = 1 << 2 /* the text is taken for packed data as it is */
};

/* A list with a path, in a folder that is removed when the process ends. */
struct test_list {
    char path[128];
    int fd;
};

/* The text must fit in a pipe if it is to come from one. */
struct test_list make_list(bitsift_key text, unsigned way);
void remove_list(const struct test_list *list);

/* Appends one gzip member. */
void append_gzipped(struct buffer *packed, bitsift_key text);

/* For the members of a struct syntax. */
#define COLUMN(number)                                                                             \
    .field_count = 1, .fields = {{.typed = {#number, sizeof #number - 1}, .column = (number)}}
#define NAMED(name)                                                                                \
    { .typed = {name, sizeof(name) - 1}, .is_named = true }

struct reading {
    struct syntax syntax; /* its format is chosen from the rest */
    struct skipping skipping;
    size_t sample_size; /* or 0 for the tool's own */
    size_t chunk_size;
    bool maps_files;
    unsigned threads;    /* 0 is as 1 */
    uint64_t first_line; /* the number to give it */
};

/* In `text`, which ends with a NUL that is not counted:
 *   ^              a byte-order mark
 *   <header>
 *   [record]       one that is its own key
 *   [record=key]    with an =key for each
 *   (invalid line) one that is set aside; also (left out line) and (allow line)
 *   !3: message    a failure at a line, or with no number, one that names no line */
struct transcript {
    struct buffer text;
    size_t lent_records; /* that were mapped or read late, and are not empty */
    bool has_failed, has_reader_failed;
};

/* The caller frees the transcript's text. */
struct transcript read_lists(const struct reading *reading, const char *const *paths, size_t count);
struct transcript transcribe(const struct reading *reading, bitsift_key text, unsigned way);

#endif
