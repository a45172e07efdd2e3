/* A pass is one reading of some lists. This is what it asks of the pipeline: how to answer keys,
 * and what to print. */
#ifndef RUN_PASS_H
#define RUN_PASS_H

#include "output/output.h"
#include "output/output_dir.h"
#include "run/batch.h"

enum printing {
    PRINT_NOTHING,
    PRINT_KEYLESS, /* only the header, and lines that were set aside */
    PRINT_SELECTED,
    PRINT_ANSWERS,
    PRINT_REWRITTEN, /* only what the decider has written, whatever its verdict */
};

/* Where records go. */
struct outputs {
    struct output kept, dropped;
    bool has_dropped;
    struct output_dir *output_dir; /* unless NULL, in place of `kept` */
};

/* For a pass that may have to see the rest of the input before it can answer. From some batch on,
 * all are put away instead. When the input has ended they are taken back, and go through the
 * pipeline. */
struct backlog {
    /* Runs before each batch is answered, in its turn at the set, until it says true. */
    bool (*must_begin)(void *context, const struct batch *batch);
    /* The first runs on several batches at once, and the second on one at a time, in input order.
     */
    void (*prepare)(void *context, struct batch *batch);
    void (*put)(void *context, const struct batch *batch);
    /* Works out the answers. False if the job must stop. */
    bool (*settle)(void *context);
    /* Gives the next chunk and an answer for each key that was hashed, or false after the last. */
    bool (*take)(void *context, struct chunk *chunk, struct buffer *answers);
};

struct pass {
    void *context;
    struct key_maker key_maker;
    struct decider decider;
    /* Optional. Sets records aside before they are hashed, on several batches at once. */
    void (*screen)(const void *context, struct records *records);
    const void *screen_context;
    /* Optional. Runs on several batches at once, in any order. */
    void (*hash)(void *context, const struct records *records, struct hashes *hashes);
    /* Runs on one batch at a time, in input order, unless the pass `only_looks_up`. Neither of
     * these two is called for a batch without keys. */
    void (*answer)(void *context, const struct question *question, struct answers *answers);
    const struct backlog *backlog; /* optional, and not together with a checkpoint */
    void *backlog_context;
    bool only_looks_up;
    /* Optional. Sees each batch once it is dealt with, in input order, even one without keys. */
    void (*watch)(void *context, const struct batch *batch);
    void *watch_context;

    /* Optional. Called once, before anything is answered or printed, if there is any input. */
    void (*begin)(void *context, const struct syntax *syntax);
    /* Optional. Called before the keys of a list that begins the set's history, with no other keys
     * under way. */
    void (*note_history)(void *context, const struct syntax *syntax);
    void *history_context;
    /* Optional. Called this often, and when the input goes idle, at a moment when every key that
     * has been answered has also been printed and read. With an output_dir, that is only between
     * lists. It returns false if it is to be called again although the input stays idle. */
    bool (*checkpoint)(void *context);
    double checkpoint_seconds;
    /* Optional. A checkpoint is also due after so many keys, and after so many bytes. */
    uint64_t checkpoint_keys, checkpoint_bytes;
    double pause_seconds; /* optional; how soon the input counts as idle */

    unsigned threads;
    /* Its batches take unequal times. So a thread that would wait for the set prepares another. */
    bool works_ahead;
    bool wants_small_chunks;   /* those of a lone thread, however many there are */
    bool is_satisfied_at_once; /* it wants no key at all */
    bool is_satisfied_by_one;  /* selected record */
    struct skipping skipping;
    bitsift_key_use use;
    bool takes_any_name; /* a mail address then counts as its domain, and one label as a name */
    enum printing printing;
    uint8_t selected_answer;
    uint8_t aside_answer;             /* what a line that was set aside counts as, for printing */
    struct outputs *outputs;          /* NULL if it prints nothing */
    struct list_result *list_results; /* unless NULL, one for each list but the seen ones */
    struct buffer *exceptions;        /* unless NULL, gets the keys that rules allow, one a line */
};

static inline struct output_dir *output_dir_of(const struct pass *pass) {
    return pass->outputs ? pass->outputs->output_dir : NULL;
}

static inline bool prints_dropped(const struct pass *pass) {
    return pass->outputs && pass->outputs->has_dropped;
}

#endif
