#include "progress.h"

#include "quantities.h"
#include "report.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static const double first_draw_seconds = 1, redraw_seconds = 0.2;

/* Lines in a pipe may reach the terminal at any moment, when nothing can wipe the bar for them. */
static bool may_output_reach_terminal(void) {
    struct stat output;
    return isatty(STDOUT_FILENO) || (fstat(STDOUT_FILENO, &output) == 0 &&
                                     (S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode)));
}

struct progress_bar start_progress(uint64_t total_bytes, bool prints_lines) {
    double now = seconds_now();
    bool is_wanted = can_show_progress() && !(prints_lines && may_output_reach_terminal());
    return (struct progress_bar){is_wanted, total_bytes, now, now + first_draw_seconds};
}

/* Without the last column, where some terminals wrap. Asked each time, as a window can shrink. */
static size_t usable_columns(void) {
    struct winsize window;
    bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col;
    return is_known ? window.ws_col - 1U : 79;
}

void update_progress(struct progress_bar *bar, uint64_t bytes, uint64_t lines) {
    static const char full[] = "####################";
    double now = bar->is_wanted ? seconds_now() : 0, seconds = now - bar->started_at;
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
    /* A line that wraps cannot be redrawn in place. The gauge goes first, and then the end. */
    size_t columns = usable_columns();
    char *shown = strlen(line) > columns ? line + strlen(gauge) : line;
    if (strlen(shown) > columns)
        shown[columns] = '\0';
    show_progress(shown);
}
