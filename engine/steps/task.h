/* A job on many machines is done in steps, and each step in tasks that can run anywhere, in any
 * order and more than once. The caller hands them out, and names the files of the work folder.
 *
 *   plan     one task                finds the lists, and checks all that can be checked at once
 *   deal     for a group of lists    writes each key's hash and position to a key file
 *   settle   for a partition         reads its range of hashes from every key file, in input order,
 *                                    and writes the positions of the repeats to an answer file
 *   write    for a group of lists    reads them again with their answers, and writes the outputs
 *
 * check has only the first and the last. A task's operands are its lists, after check's set. */
#ifndef STEPS_TASK_H
#define STEPS_TASK_H

#include "bitsift_fingerprints.h"

enum step { STEP_PLAN, STEP_DEAL, STEP_SETTLE, STEP_WRITE };

struct strings {
    const char *const *each;
    size_t count;
};

struct planned_list {
    const char *path, *name; /* a seen list has no name */
    bitsift_key history;     /* before it */
};

/* Its memory lasts until the job's scope is closed. */
struct findings {
    /* From plan. */
    struct planned_list *lists; /* the seen ones first */
    size_t list_count;
    bitsift_key history; /* after the last */
    const char *recipe;  /* the key files of two jobs go together if this is the same */
    uint64_t most_keys;  /* that a partition should have */

    /* From deal. */
    uint64_t keys, runs;
};

struct task {
    enum step step;
    bitsift_key history;      /* from a plan, or empty; for plan, that of an earlier job */
    const char *report;       /* a folder, or NULL */
    const char *work_folder;  /* for plan, if the user has named one */
    const char *draft_suffix; /* no other process may have it */
    const char *lease;        /* an output takes its name only while this file exists */

    /* For deal and write. */
    const char *key_file;
    bitsift_key secrets; /* each of BITSIFT_SECRET_BYTES; a whole key gets a hash from each */
    bool are_seen_lists;

    /* For settle and write. */
    struct strings answer_files; /* one for each partition */

    /* For settle. */
    struct strings key_files;
    uint64_t unanswered_files; /* so many at the start are of earlier jobs or of seen lists */
    uint64_t partition, expected_keys;

    /* For write. */
    struct strings names;  /* of the lists' outputs, each the end of its list's path */
    uint64_t first_run;    /* the key file's, among the runs of those that are answered */
    struct strings labels; /* for a report: the lists of all key files, each as a JSON string */
    uint64_t first_label;  /* the key file's */

    struct findings findings;
};

#endif
