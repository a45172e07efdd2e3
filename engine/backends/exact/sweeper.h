/* While the partitions' keys are read for the last time, a thread gives the disk back behind the
 * reader. So the temporary files shrink as the output grows, and the run need not wait at its end
 * for gigabytes to be freed. */
#ifndef BACKENDS_EXACT_SWEEPER_H
#define BACKENDS_EXACT_SWEEPER_H

#include "backends/exact/partitions.h"
#include "common/threads.h"

/* Starts as all zeros. */
struct sweeper {
    const struct partitions *partitions;
    struct thread *thread; /* or NULL */
    atomic_bool is_running;
    atomic_uint_fast64_t read_bytes[MOST_PARTITIONS];
};

/* It is only an aid, so nothing fails if the system has no thread for it, or cannot make holes. */
void start_sweeper(struct sweeper *sweeper, const struct partitions *partitions);
/* For the thread that reads the keys: tells the sweeper how far they have come. */
void note_progress(struct sweeper *sweeper);
void stop_sweeper(struct sweeper *sweeper);

#endif
