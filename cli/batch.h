/* A stretch of one list on its way through the pipeline: its text, then its keys, then their
 * answers. Each thread has one and reuses its memory. */
#ifndef BATCH_H
#define BATCH_H

#include "bitsift.h"
#include "report.h"
#include "window.h"

/* Readable bytes past the text and writable ones past the output, for copies of a fixed size. */
enum { BATCH_SLACK = 96 };

struct buffer {
    char *bytes;
    size_t size, capacity;
};

/* Room for `capacity` bytes and the slack. Keeps the contents. */
void reserve(struct buffer *buffer, size_t capacity);

struct failure {
    int exit_status; /* 0 if there is none */
    const char *at;  /* in the text, for the line number; NULL if no line is to blame */
    char message[1024];
};

struct batch {
    const char *list_name;
    bool starts_list, starts_with_mark; /* the mark is a byte-order mark, cut from the text */
    bool is_live;                       /* from a pipe or a terminal */
    bool is_pause;                      /* no text: the input has gone idle */
    uint64_t bytes_read;                /* of all lists so far */
    const char *text;                   /* whole records, in one of the two below */
    size_t text_size;
    struct buffer input;
    struct window *window;

    uint64_t line_ends;
    bitsift_key header; /* its data is NULL if there is none */
    size_t count, capacity;
    bitsift_key *lines;      /* as they print, without the terminator */
    const bitsift_key *keys; /* either `lines` or `trimmed` */
    bitsift_key *trimmed;
    struct buffer unquoted;

    bitsift_hash *hashes;
    uint8_t *answers;
    struct buffer output;

    /* Unless NULL, the turn at the set, which the command may pass on early with hand_over. */
    struct turns *turn_to_pass;

    struct failure failure;
    bool is_last; /* the command wants no more */
};

void reserve_records(struct batch *batch, size_t capacity);
void free_batch(struct batch *batch);

/* Ends the batch, and the run, before record `index`. A later call overrides an earlier one, as it
 * can only name an earlier record. */
PRINTF_LIKE(4)
void fail_at_record(struct batch *batch, size_t index, int exit_status, const char *format, ...);
/* The same for the whole batch, at a place in its text or, with NULL, at none. */
PRINTF_LIKE(3) void fail_batch(struct batch *batch, const char *at, const char *format, ...);

#endif
