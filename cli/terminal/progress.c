#include "terminal/progress.h"

#include "common/clock.h"
#include "common/phrases.h"

#include <math.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

static const double first_draw_seconds = 1, redraw_seconds = 0.2;

static double started_at, next_draw_at; /* 0 between two passes */
static atomic_bool is_shown;

/* Printed lines would be mixed up with the bar. That goes for a pipe too, as the program at its
 * other end may print them at any moment. */
static bool may_output_reach_terminal(void) {
    struct stat output;
    return isatty(STDOUT_FILENO) || (fstat(STDOUT_FILENO, &output) == 0 &&
                                     (S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode)));
}

void wipe_progress(void) {
    if (atomic_exchange(&is_shown, false))
        fputs("\r\033[K", stderr);
}

/* Leaves out the last column, where some terminals wrap. The user can change the size at
 * any time. */
static size_t usable_columns(void) {
    struct winsize terminal;
    bool is_known = ioctl(STDERR_FILENO, TIOCGWINSZ, &terminal) == 0 && terminal.ws_col;
    return is_known ? terminal.ws_col - 1U : 79;
}

static void draw(const struct progress *progress, double seconds) {
    static const char full[] = "####################";
    uint64_t bytes = progress->bytes;
    char gauge[32] = "", estimate[64] = "", line[512];
    if (progress->total_bytes && bytes) {
        double share = fmin((double)bytes / (double)progress->total_bytes, 1);
        snprintf(gauge, sizeof gauge, "[%-20.*s] ", (int)(share * 20), full);
        snprintf(estimate, sizeof estimate, "%3.0f%%, %.0f s left, ", share * 100,
                 seconds / share - seconds);
    }
    snprintf(line, sizeof line, "%s%s%s lines, %s/s", gauge, estimate,
             count_phrase(progress->records).text,
             size_phrase((uint64_t)((double)bytes / seconds)).text);
    /* A line that wraps cannot be redrawn in place. So if it is too long, the gauge is left out,
     * and if it still is, its end is cut off. */
    size_t columns = usable_columns();
    char *shown = strlen(line) > columns ? line + strlen(gauge) : line;
    if (strlen(shown) > columns)
        shown[columns] = '\0';
    is_shown = true;
    fprintf(stderr, "\r%s\033[K", shown);
}

void show_progress(const struct progress *progress) {
    double now = seconds_now();
    if (progress->has_ended) {
        started_at = 0;
        wipe_progress();
    } else if (started_at == 0) {
        bool is_wanted =
            isatty(STDERR_FILENO) && !(progress->writes_output && may_output_reach_terminal());
        started_at = now;
        next_draw_at = is_wanted ? now + first_draw_seconds : INFINITY;
    } else if (now >= next_draw_at) {
        next_draw_at = now + redraw_seconds;
        draw(progress, now - started_at);
    }
}
