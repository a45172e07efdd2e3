/* What one partition has found. For each run that is answered it has a stretch with the run's
 * repeats. A repeat is its entry's index and, if the job has a report, the place of the first
 * record with that hash. The marks between the stretches end the file, in reverse order. */
#ifndef STEPS_ANSWER_FILE_H
#define STEPS_ANSWER_FILE_H

#include "steps/key_file.h"
#include "steps/task.h"

/* The list is counted over all key files. */
struct place {
    uint32_t list, line;
};

struct repeat {
    uint32_t index;
    struct place match;
};

static inline size_t size_of_repeat(const struct task *task) {
    return task->report ? sizeof(struct repeat) : offsetof(struct repeat, match);
}

/* ---- Writing: the repeats go to `file` ---- */

struct answer_writer {
    struct work_writer file;
    struct buffer marks;
};

struct answer_writer begin_answer_file(const struct task *task);
void end_answers_of_run(struct answer_writer *writer);
void finish_answer_file(struct answer_writer *writer);

/* ---- Reading: all partitions' answers for one key file, a run at a time ---- */

struct answer_reader {
    const struct task *task;
    const struct key_file *keys;
    size_t next_run;
    uint64_t first, end; /* the positions that it has */
    struct buffer is_absent, matches, piece;
};

/* For positions that the key file has, in ascending order. `matches` is filled only for a report,
 * and only for repeats. */
void take_answers(struct answer_reader *reader, uint64_t position, size_t count, uint8_t *is_absent,
                  struct place *matches);

#endif
