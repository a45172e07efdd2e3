#include "terminal/terminal.h"

#include "output/output.h"
#include "terminal/progress.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static bool is_quiet;

void silence_warnings(void) {
    is_quiet = true;
}

static void print_message(void *context, const struct message *message) {
    (void)context;
    if (is_quiet && message->is_warning)
        return;
    wipe_progress();
    fprintf(stderr, "bitsift: %s\n", message->text);
}

static void watch(void *context, const struct progress *progress) {
    (void)context;
    if (!is_quiet)
        show_progress(progress);
}

const struct caller terminal = {
    .hear = print_message, .watch = watch, .output = STDOUT_FILENO, .allows_mapping = true};

void flush_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout))
        fail_to_write(errno);
}
