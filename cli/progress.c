#include "progress.h"

#include "quantities.h"
#include "report.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

static const double first_draw_seconds = 1, redraw_seconds = 0.2;

struct progress_bar start_progress(uint64_t total_bytes, bool prints_lines) {
    double now = seconds_now();
    /* Lines printed to the same terminal would tear the bar apart. */
    bool is_wanted = can_show_progress() && !(prints_lines && isatty(STDOUT_FILENO));
    return (struct progress_bar){is_wanted, total_bytes, now, now + first_draw_seconds};
}

void update_progress(struct progress_bar *bar, uint64_t bytes, uint64_t lines) {
    static const char full[] = "####################";
    double now = bar->is_wanted ? seconds_now() : 0, seconds = now - bar->started_at;
    if (now < bar->next_draw_at)
        return;
    bar->next_draw_at = now + redraw_seconds;
    char gauge[64] = "", line[512];
    if (bar->total_bytes && bytes) {
        double share = fmin((double)bytes / (double)bar->total_bytes, 1);
        snprintf(gauge, sizeof gauge, "[%-20.*s] %3.0f%%, %.0f s left, ", (int)(share * 20), full,
                 share * 100, seconds / share - seconds);
    }
    snprintf(line, sizeof line, "%s%s lines, %s/s", gauge, count_phrase(lines).text,
             size_phrase((uint64_t)((double)bytes / seconds)).text);
    show_progress(line);
}
