/* A batch is the keys that travel through the pipeline together. It has one part for each step. A
 * step fills in its own part, and reads only those before it.
 *
 * A step that meets a bad record notes the failure in its own part, and passes on only the records
 * before that one. So each step sees no more records than the last, and a later step's failure is
 * always at an earlier record. Nobody has to erase a failure: ending_of picks the one
 * that counts. */
#ifndef RUN_BATCH_H
#define RUN_BATCH_H

#include "input/reader.h"
#include "records/unit.h"
#include "run/turns.h"

struct hashes {
    bitsift_hash *values; /* NULL if the pass has no use for hashes */
    size_t count;         /* the keys that go on to be answered, in either case */
    struct failure failure;
    size_t capacity;

    /* What else the pass has prepared, for it alone to read. The scope holds it, and it stays from
     * batch to batch. */
    void *own;
};

/* Where the batch stands in the run, which only its turn at the set can tell. */
struct position {
    uint64_t first_line; /* the number, in its list, of the line that its text starts with */
    bool prints_header, prints_header_as_dropped;
    bool precedes_all_keys; /* no earlier batch had a key */
    bool extends_file;      /* it starts a list, and an earlier run has begun the output */
    bool is_checkpoint;
    struct failure failure; /* its header differs from the first, so none of its records counts */
};

/* From a shared set, for a key that another run has claimed. It never reaches the pipeline. */
enum { CONTESTED = 3 };

struct answers {
    uint8_t *values; /* one for each key, as unit.h tells */
    size_t count;
    bool is_satisfied; /* the pass needs no more keys, so it does not matter what follows them */
    struct failure failure;
    size_t capacity;
};

/* Each thread has one, which starts as all zeros and reuses its memory. */
struct batch {
    uint64_t ticket; /* its number in input order */
    struct chunk chunk;
    struct buffer known_answers; /* of a chunk that comes back from a backlog */
    struct records records;
    struct hashes hashes;
    struct position position;
    struct answers answers;
    struct verdicts verdicts;
    struct buffer output, dropped;
};

/* What the step that answers is given. It is to answer the keys from the first that has no answer
 * yet up to `count`, and to raise the count of answers as far as it gets. */
struct question {
    const struct chunk *chunk;
    const struct records *records;
    bitsift_hash *hashes; /* the step may use them up, as no later one reads them */
    void *own;            /* that of the hashes, likewise */
    const struct buffer *known_answers;
    size_t count;
    uint64_t first_line; /* as in struct position, unless the pass only looks up */
    bool is_from_seen_list;
    /* Unless NULL, the turn at the set. The step may give it up early, so that the next batch can
     * start, once it is certain to answer every key without being satisfied, and without a
     * failure that the batches behind would not share. */
    struct turn *turn;
};

/* What came of a batch, all steps taken together. */
struct ending {
    size_t count;                  /* of the records that were dealt with */
    size_t asides;                 /* and of the lines set aside among them */
    const struct failure *failure; /* or NULL */
    bool ends_run;
};

/* Each empties the part, and makes room in it for all of the keys. */
void reset_hashes(struct hashes *hashes, const struct records *records, bool needs_values);
void reset_answers(struct answers *answers, const struct records *records);

/* The first needs no verdicts. */
bool ends_run(const struct batch *batch);
struct ending ending_of(const struct batch *batch);

void free_batch(struct batch *batch);

#endif
