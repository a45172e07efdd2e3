/* The records of a stretch of text, each with its keys. A record is a line, a row of a table, or
 * one of several values on a line. Most have one key, but a record may have any number. */
#ifndef RECORDS_RECORDS_H
#define RECORDS_RECORDS_H

#include "bitsift_front_ends.h"
#include "common/buffer.h"
#include "common/failure.h"

#include <string.h>

/* A line that gives the set no key, but is neither dropped in silence nor an error. */
enum aside_kind {
    ASIDE_INVALID,   /* under --skip-invalid */
    ASIDE_KEYLESS,   /* a record with nothing where its key would be */
    ASIDE_LEFT_OUT,  /* a blocklist's rule that a set cannot hold */
    ASIDE_EXCEPTION, /* a blocklist's rule that allows */
    ASIDE_KINDS,
};

struct aside {
    enum aside_kind kind;
    bitsift_key span;
    bitsift_rule rule; /* of an exception */
};

enum { SHOWN_INVALID_LINES = 5 };

struct syntax;

/* Starts as all zeros, and reuses its memory from one text to the next. */
struct records {
    const struct syntax *syntax; /* by which they were found */
    size_t count;
    bitsift_key *spans; /* each record as it is printed, without its terminator */
    size_t key_count;
    const bitsift_key *keys; /* record after record; `spans` itself if each is its own key */
    const size_t *key_ends;  /* where each record's keys end; NULL if each has one */
    bitsift_key header;      /* with its titles; its data is NULL if the text has none */
    uint64_t line_ends;      /* in the whole text, for the line numbers in messages */
    bool may_hold_comments;  /* some records may turn out to be comments; see comments.h */
    struct failure failure;  /* a malformed record, which comes after the `count` good ones */

    struct aside *asides; /* in input order */
    size_t aside_count;
    /* Why the first invalid lines are so: first the malformed ones, then those with a bad key. */
    struct failure reasons[2 * SHOWN_INVALID_LINES];
    size_t reason_count;

    size_t capacity; /* of `spans` and of `own_keys` */
    size_t aside_capacity;
    bitsift_key *own_keys;                        /* one for each record */
    struct buffer added_keys, earlier_keys, ends; /* for any other number */
    struct buffer rewritten; /* the bytes of keys that do not stand in the text as they are */
    size_t key_start;        /* in that, of the key that is being written */
    struct buffer outgrown;  /* pointers to its earlier blocks, which keys still point into */
    struct buffer scratch;   /* for a format's own use */
};

/* Forgets the records, and keeps the memory. */
void reset_records(struct records *records);
void reserve_records(struct records *records, size_t capacity);
void append_record(struct records *records, const char *start, const char *end);
void free_records(struct records *records);

/* Records get their keys in place: their spans are counted again from 0, and each that is to stay
 * is kept with its key. This starts that, and returns how many there were. */
size_t begin_keeping(struct records *records);

static inline void keep_record(struct records *records, bitsift_key span, bitsift_key key) {
    records->spans[records->count] = span;
    records->own_keys[records->count++] = key;
}

/* The other way to give records their keys, for all of them or none: each gets any number in turn,
 * and is then ended. */
static inline void add_key(struct records *records, bitsift_key key) {
    append(&records->added_keys, &key, sizeof key);
}

void end_keys_of_record(struct records *records);

/* After either way: fills in the keys, their count and their ends. */
void count_keys(struct records *records);

/* Takes the records whose span is NULL out, with their keys. */
void remove_marked_records(struct records *records);

static inline size_t start_of_keys(const struct records *records, size_t record) {
    return records->key_ends && record ? records->key_ends[record - 1] : record;
}

size_t record_of_key(const struct records *records, size_t key);

/* Where the key's record starts, for a message. */
static inline const void *place_of_key(const struct records *records, size_t key) {
    return records->spans[record_of_key(records, key)].data;
}

void set_aside(struct records *records, struct aside aside);

static inline void set_aside_as_keyless(struct records *records, bitsift_key span) {
    set_aside(records, (struct aside){.kind = ASIDE_KEYLESS, .span = span});
}

/* For a record whose key cannot be found, with the reason in `records->failure`. If invalid lines
 * are to be skipped, it is set aside and the failure undone. Says whether to go on. */
bool pass_over_invalid(struct records *records, bitsift_key span, bool skips_invalid);

/* ---- Writing a key that does not stand in the text ---- */

void enlarge_room_for_keys(struct records *records, size_t size);

/* Where up to `size` more bytes of it go, with BUFFER_SLACK after them. */
static inline char *room_in_key(struct records *records, size_t size) {
    if (records->rewritten.size + size > records->rewritten.capacity)
        enlarge_room_for_keys(records, size);
    return records->rewritten.bytes + records->rewritten.size;
}

static inline void extend_key(struct records *records, size_t size) {
    records->rewritten.size += size;
}

/* The key lasts until the records are reset. */
static inline bitsift_key finish_key(struct records *records) {
    size_t start = records->key_start;
    records->key_start = records->rewritten.size;
    return (bitsift_key){records->rewritten.bytes + start, records->rewritten.size - start};
}

/* ---- Spans ---- */

static inline const char *end_of(bitsift_key span) {
    return (const char *)span.data + span.size;
}

static inline bitsift_key span_between(const char *start, const char *end) {
    return (bitsift_key){start, (size_t)(end - start)};
}

static inline bool are_same_bytes(bitsift_key one, bitsift_key other) {
    return one.size == other.size && memcmp(one.data, other.data, one.size) == 0;
}

/* Takes off the CR that a Windows line end leaves. */
static inline bitsift_key without_cr(bitsift_key span) {
    span.size -= span.size && end_of(span)[-1] == '\r';
    return span;
}

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
enum { BYTE_ORDER_MARK_SIZE = 3 };

static inline bool may_start_with_mark(bitsift_key span) {
    return *(const char *)span.data == BYTE_ORDER_MARK[0];
}

/* Files that were joined have their marks at the start of later lines. */
static inline bitsift_key without_mark(bitsift_key span) {
    while (may_start_with_mark(span) && span.size >= BYTE_ORDER_MARK_SIZE &&
           memcmp(span.data, BYTE_ORDER_MARK, BYTE_ORDER_MARK_SIZE) == 0)
        span = span_between((const char *)span.data + BYTE_ORDER_MARK_SIZE, end_of(span));
    return span;
}

bitsift_key without_spaces(bitsift_key span);

#endif
