/* The progress bar of a long run. */
#ifndef RUN_PROGRESS_H
#define RUN_PROGRESS_H

#include <stdbool.h>
#include <stdint.h>

struct progress_bar {
    bool is_wanted;
    uint64_t total_bytes; /* or 0 if unknown */
    double started_at, next_draw_at;
};

struct progress_bar start_progress(uint64_t total_bytes, bool prints_lines);
void update_progress(struct progress_bar *bar, uint64_t bytes, uint64_t lines);

#endif
