/* Prepares the process, and runs the command that the first argument names. */
#include "args/credentials.h"
#include "args/parse.h"
#include "commands/commands.h"
#include "help/help.h"
#include "terminal/progress.h"
#include "terminal/results.h"
#include "terminal/signals.h"
#include "terminal/terminal.h"

#include <fcntl.h>
#include <malloc.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* If a standard stream is closed, a set's file could get its number and have lines written into it.
 * So /dev/null takes the number, opened in the wrong direction, so that using it still fails. */
static void hold_closed_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        bool is_closed = fcntl(fd, F_GETFD) < 0;
        if (is_closed && open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0)
            _exit(JOB_FAILED);
    }
}

/* The usual soft limit is 1,024, which is too few for the temporary files of many threads, and for
 * a server's connections. */
static void allow_many_files(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

enum { STACK_BYTES = 384 << 10 };

/* The first thread's stack grows as it is used. Once a job has reached a limit by ulimit -v it no
 * longer can, and the process would crash in place of saying so. So it takes its room now. */
__attribute__((noinline)) static void touch_stack(void) {
    volatile char room[STACK_BYTES];
    room[0] = 0;
    (void)room;
}

/* The arguments may already have taken a quarter of a limit by ulimit -s. */
static void reserve_stack(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur / 2 >= STACK_BYTES)
        touch_stack();
}

struct command_line {
    int argc;
    char **argv;
    struct scope *scope;
};

/* Any other job loses nothing if a signal ends it on the spot. */
static bool has_files_to_settle(const struct job *job) {
    return job->state || job->output || job->dropped || job->output_directory;
}

static int run_command(const struct command_line *line) {
    const struct command *command = find_command(line->argv[1]);
    struct job job = parse_arguments(command, line->argc - 1, line->argv + 1);
    if (GIVEN(&job, HELP)) {
        print_help(command);
        return JOB_SUCCEEDED;
    }
    if (GIVEN(&job, QUIET))
        silence_warnings();
    if (has_files_to_settle(&job))
        cancel_at_signals(line->scope);
    struct result result = {0};
    job.result = &result;
    int job_status = command->run(&job);
    print_result(&job, job_status);
    return job_status;
}

static int run_command_line(void *context) {
    const struct command_line *line = context;
    hide_credentials(line->argc, line->argv);
    if (line->argc < 2) {
        print_overview(stderr);
        return JOB_FAILED;
    }
    int job_status = JOB_SUCCEEDED;
    const char *first = line->argv[1];
    bool wants_help = !strcmp(first, "--help") || !strcmp(first, "-h") || !strcmp(first, "help");
    if (wants_help && line->argc > 2)
        print_help(find_command(line->argv[2]));
    else if (wants_help)
        print_overview(stdout);
    else if (!strcmp(first, "--version") || !strcmp(first, "-V"))
        printf("bitsift %s (%s kernel)\n", bitsift_version(), bitsift_kernel_name());
    else
        job_status = run_command(line);
    flush_output();
    return job_status;
}

int main(int argc, char **argv) {
    hold_closed_streams();
    turn_signals_into_errors();
    allow_many_files();
    reserve_stack();
#ifdef M_ARENA_MAX
    /* Threads seldom allocate, and an arena for each would take 64 MB of a limit by ulimit -v. */
    mallopt(M_ARENA_MAX, 1);
#endif
    struct scope *scope = open_scope(&terminal);
    if (!scope) {
        perror("bitsift: cannot start");
        return JOB_FAILED;
    }
    enum job_status job_status =
        run_in_scope(scope, run_command_line, &(struct command_line){argc, argv, scope});
    cancel_at_signals(NULL);
    close_scope(scope);
    wipe_progress();
    if (job_status == JOB_WAS_CANCELLED || job_status == JOB_LOST_ITS_READER)
        exit_by_signal(job_status);
    return (int)job_status;
}
