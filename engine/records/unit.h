/* A unit says what of a record is compared. One hook makes the record's keys, and one decides from
 * their answers what becomes of it. Without the first, the keys are those that the record format
 * found. Without the second, a record counts as new or found if any of its keys does.
 *
 * Both hooks run on several batches at once. */
#ifndef RECORDS_UNIT_H
#define RECORDS_UNIT_H

#include "records/records.h"

/* A key's answer is 1 if it was new, or was found, or changed the set, and otherwise 0. A record's
 * verdict means the same. With this value instead, it is neither kept nor dropped. */
enum { NO_ANSWER = 2 };

struct text_counts {
    uint64_t short_texts, paragraphs, repeated_paragraphs;
};

static inline void add_text_counts(struct text_counts *counts, struct text_counts more) {
    counts->short_texts += more.short_texts;
    counts->paragraphs += more.paragraphs;
    counts->repeated_paragraphs += more.repeated_paragraphs;
}

struct answered_record {
    const struct records *records; /* that it is one of */
    size_t index;                  /* among those */
    const void *own;               /* what the pass has prepared for them */
    bitsift_key span;
    const bitsift_key *keys;
    const uint8_t *answers;
    size_t key_count;
    struct buffer *scratch;          /* for the hook's own use */
    struct text_counts *text_counts; /* for the hook to add to */
};

struct key_maker {
    /* Calls add_key for each key that it makes of the text, which is the record's field or line. */
    void (*make_keys)(const void *context, bitsift_key text, struct records *records);
    const void *context;
};

struct decider {
    /* Returns the verdict. If it appends to `rewriting`, the record is kept as that text. */
    uint8_t (*decide)(const void *context, const struct answered_record *record,
                      struct buffer *rewriting);
    const void *context;
};

/* Starts as all zeros, and reuses its memory. */
struct verdicts {
    const uint8_t *values;
    size_t count;
    struct buffer rewritings; /* a struct rewriting for each record that has one, in order */
    struct text_counts text_counts;
    struct buffer rewritten, own_values, scratch;
};

struct rewriting {
    size_t record, start, size; /* in `rewritten` */
};

/* Replaces the records' keys. */
void make_keys(struct key_maker maker, struct records *records);

/* Gives a verdict to each record that the answers reach. A run may stop among a record's keys. */
void decide_records(struct decider decider, const struct records *records, const void *own,
                    const uint8_t *answers, size_t answer_count, struct verdicts *verdicts);
uint8_t verdict_of_any(const struct answered_record *record);

void free_verdicts(struct verdicts *verdicts);

#endif
