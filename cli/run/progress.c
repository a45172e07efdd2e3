#include "run/progress.h"

#include "common/clock.h"
#include "common/messages.h"
#include "common/phrases.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static const double first_draw_seconds = 1, redraw_seconds = 0.2;

/* Printed lines would be mixed up with the bar. That goes for a pipe too, as the program at its
 * other end may print them at any moment. */
static bool may_output_reach_terminal(void) {
    struct stat output;
    return isatty(STDOUT_FILENO) || (fstat(STDOUT_FILENO, &output) == 0 &&
                                     (S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode)));
}

struct progress_bar start_progress(uint64_t total_bytes, bool prints_lines) {
    double now = seconds_now();
    bool is_wanted = can_show_progress() && !(prints_lines && may_output_reach_terminal());
    return (struct progress_bar){.is_wanted = is_wanted,
                                 .total_bytes = total_bytes,
                                 .started_at = now,
                                 .next_draw_at = now + first_draw_seconds};
}

/* Leaves out the last column, where some terminals wrap. The user can change the size at
 * any time. */
static size_t usable_columns(void) {
    struct winsize terminal;
    bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col;
    return is_known ? terminal.ws_col - 1U : 79;
}

void update_progress(struct progress_bar *bar, uint64_t bytes, uint64_t lines) {
    static const char full[] = "####################";
    if (!bar->is_wanted)
        return;
    double now = seconds_now(), seconds = now - bar->started_at;
    if (now < bar->next_draw_at)
        return;
    bar->next_draw_at = now + redraw_seconds;
    char gauge[32] = "", estimate[64] = "", line[512];
    if (bar->total_bytes && bytes) {
        double share = fmin((double)bytes / (double)bar->total_bytes, 1);
        snprintf(gauge, sizeof gauge, "[%-20.*s] ", (int)(share * 20), full);
        snprintf(estimate, sizeof estimate, "%3.0f%%, %.0f s left, ", share * 100,
                 seconds / share - seconds);
    }
    snprintf(line, sizeof line, "%s%s%s lines, %s/s", gauge, estimate, count_phrase(lines).text,
             size_phrase((uint64_t)((double)bytes / seconds)).text);
    /* A line that wraps cannot be redrawn in place. So if it is too long, the gauge is left out,
     * and if it still is, its end is cut off. */
    size_t columns = usable_columns();
    char *shown = strlen(line) > columns ? line + strlen(gauge) : line;
    if (strlen(shown) > columns)
        shown[columns] = '\0';
    show_progress(shown);
}
