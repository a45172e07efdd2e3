/* A target is where a job's keys go. Its answerer says which keys are new, which is all that a
 * dedup without a state needs. Its backend manages a set: in this process, with or without a file,
 * or in a server. Commands use a set only through these functions, so they work with either. */
#ifndef BACKENDS_BACKEND_H
#define BACKENDS_BACKEND_H

#include "backends/old_set.h"
#include "options/job.h"
#include "run/pass.h"

/* Each kind has a struct of its own that starts with this one. */
struct target {
    const struct answerer *answerer;
    const struct backend *backend; /* NULL for a sieve, and for exact dedup */
    struct new_file *new_file;     /* or NULL; see local/opening.h */
    /* Several runs may use the set at once. Only VERB_ADD_IF_NEW then waits for a commit. Until
     * that it holds a claim on its new keys, and other runs get the answer CONTESTED. */
    bool is_shared;
    const char *name;        /* NULL for a set that lasts only for the run */
    bitsift_info info;       /* as it was when it was opened */
    unsigned most_threads;   /* or 0 for any number */
    double patience_seconds; /* in a shared set, for a run that has claims and has fallen silent */
};

enum access { TO_DESCRIBE, TO_LOOK_UP, TO_LIST, TO_CHANGE };

enum allowed_by { BY_ANYONE, BY_USER };

enum verb {
    VERB_ADD,
    VERB_ADD_IF_NEW,
    VERB_REMOVE,
    VERB_LOOK_UP,
    VERB_ALLOW,
    VERB_ALLOW_EXCEPTION,
    VERB_UNALLOW,
};

/* A step of the pipeline, as struct question describes it. */
typedef void answer_function(struct target *target, enum verb verb, const struct question *question,
                             struct answers *answers);

/* What bitsift_explain gives. */
struct explanation {
    bool is_found;
    bitsift_cause cause;
    struct buffer *entry;
};

struct set_report {
    bitsift_info info;            /* of all shards together */
    size_t shards;                /* 0 if the set is in one piece */
    double fill, error_rate;      /* as bitsift_measure gives them */
    bool is_sampled;              /* those two are estimates, from bitsift_sample */
    const bitsift_bitmap *bitmap; /* NULL unless the set is a bitmap in this process */
};

/* Here and in a backend, the functions that take keys note a failure in their results. The others
 * die on failure. */
struct answerer {
    /* The share of an add that can be done in parallel beforehand. NULL if there is none. */
    void (*hash)(struct target *target, const struct records *records, struct hashes *hashes);
    answer_function *answer;       /* without a backend, only VERB_ADD_IF_NEW */
    const struct backlog *backlog; /* optional; it takes the target as its context */
    bool wants_small_chunks;

    /* Both are optional. The first says the second line of --stats. The second does what cannot be
     * left to the scope. */
    void (*summarise)(struct target *target);
    void (*close)(struct target *target);
};

struct backend {
    /* An existing set must agree with the options for making one. A new set is sized from the lists
     * if the options do not say. */
    struct target *(*open)(const char *name, const struct job *job, enum access access);
    /* Here the name may be NULL. */
    struct target *(*open_or_create)(const char *name, const struct job *job,
                                     const struct lists *lists);
    /* What a new set of this name would replace. Dies unless the command line lets it. `visit`,
     * unless NULL, gets the keys that the user allowed there. */
    struct old_set (*recall)(const char *name, const struct job *job, key_visitor *visit,
                             void *context);
    /* The set takes its name only at `publish`, after which it can only be closed. */
    struct target *(*create)(const char *name, const struct job *job, const struct lists *lists);
    /* `heir` may be NULL. For a file it is told first, and if it cannot settle, nothing is written
     * and the result is false. For a server it is told just afterwards. */
    bool (*publish)(struct target *target, const struct job *job, const struct heir *heir);
    /* Makes the changes last. */
    void (*commit)(struct target *target);

    /* The fill and the present rate are given only if it `measures`, which may read every bit. */
    struct set_report (*describe)(struct target *target, bool measures);
    void (*list_allowed)(struct target *target, enum allowed_by by, key_visitor *visit,
                         void *context);
    /* As in the library; the caller frees the buffer. No add may be under way while a note is put.
     */
    struct buffer (*get_note)(struct target *target, const char *name);
    void (*put_note)(struct target *target, const char *name, bitsift_key value);

    /* For one key, after its batch has been looked up. */
    void (*explain)(struct target *target, bitsift_key key, struct explanation *explanation);

    /* A whole set, to and from memory. `source` is the name that it was loaded from. */
    bitsift_set *(*load)(const char *name, const struct job *job);
    void (*store)(const bitsift_set *set, const char *source, const char *name,
                  const struct job *job);

    /* A filter that RedisBloom holds under such a name. NULL where the name is a file's. */
    bitsift_set *(*import_redisbloom)(const char *name, const bitsift_options *options);
    /* A plain string under such a name, for import and export. NULL where the name is a file's. The
     * caller frees the buffer. */
    struct buffer (*get_string)(const char *name);
    void (*set_string)(const char *name, bitsift_key string, bool may_replace);

    const char *left_after_failure; /* tells the user what a failed change has done to the set */
};

/* The name may be NULL. Dies if this build lacks that backend. */
const struct backend *backend_for(const char *name);

/* Each is the function of that name of the target's answerer or backend. */
answer_function ask_target;
struct target *open_target(const char *name, const struct job *job, enum access access);
void commit_target(struct target *target);
void close_target(struct target *target);
bitsift_info describe_target(struct target *target);
void say_what_is_left(const struct target *target);
unsigned threads_for(const struct target *target, const struct job *job);

#endif
