#include "backends/exact/sweeper.h"

#include "common/stop.h"

#include <fcntl.h>

enum { SWEPT_AT_ONCE = 4 << 20 };
static const double rest_seconds = 0.01;

static void sweep(void *context) {
    struct sweeper *sweeper = context;
    const struct partitions *partitions = sweeper->partitions;
    uint64_t swept[MOST_PARTITIONS] = {0};
    while (sweeper->is_running && nap(rest_seconds)) {
        for (size_t i = 0; i < partitions->count; i++) {
            uint64_t end = sweeper->read_bytes[i] / SWEPT_AT_ONCE * SWEPT_AT_ONCE;
            if (end > swept[i])
                fallocate(partitions->each[i].spill.fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                          (off_t)swept[i], (off_t)(end - swept[i]));
            swept[i] = end;
        }
    }
}

void start_sweeper(struct sweeper *sweeper, const struct partitions *partitions) {
    sweeper->partitions = partitions;
    sweeper->is_running = true;
    sweeper->thread = start_thread(sweep, sweeper);
}

void note_progress(struct sweeper *sweeper) {
    for (size_t i = 0; i < sweeper->partitions->count; i++)
        atomic_store_explicit(&sweeper->read_bytes[i], sweeper->partitions->each[i].keys.offset,
                              memory_order_release);
}

void stop_sweeper(struct sweeper *sweeper) {
    sweeper->is_running = false;
    join_thread(sweeper->thread);
}
