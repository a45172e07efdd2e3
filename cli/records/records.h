/* The records of a stretch of text, each with its key. A record is one unit of input: a line, a row
 * of a table, or one of several values on a line. */
#ifndef RECORDS_RECORDS_H
#define RECORDS_RECORDS_H

#include "bitsift.h"
#include "common/buffer.h"
#include "common/failure.h"

/* Starts as all zeros, and reuses its memory from one text to the next. */
struct records {
    size_t count;
    bitsift_key *spans;      /* each record as it is printed, without its terminator */
    const bitsift_key *keys; /* `spans` itself if every record is its own key, or else `own_keys` */
    bitsift_key header;      /* its data is NULL if the text has none */
    uint64_t line_ends;      /* in the whole text, for the line numbers in messages */
    bool may_hold_comments;  /* some records may turn out to be comments; see comments.h */
    struct failure failure;  /* a malformed record, which comes after the `count` good ones */

    size_t capacity; /* of `spans` and of `own_keys` */
    bitsift_key *own_keys;
    struct buffer rewritten; /* the bytes of keys that do not stand in the text as they are */
};

void reserve_records(struct records *records, size_t capacity);
void append_record(struct records *records, const char *start, const char *end);
void free_records(struct records *records);

static inline const char *end_of(bitsift_key span) {
    return (const char *)span.data + span.size;
}

/* Takes off the CR that a Windows line end leaves. */
static inline bitsift_key without_cr(bitsift_key span) {
    span.size -= span.size && end_of(span)[-1] == '\r';
    return span;
}

#endif
