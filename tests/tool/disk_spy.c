/* For LD_PRELOAD. Logs each call that makes a change last to the file SPY_LOG, and kills the
 * process just before the one whose number is SPY_KILL_AT. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void note(const char *call, const char *path) {
    static long calls;
    const char *log_path = getenv("SPY_LOG"), *kill_at = getenv("SPY_KILL_AT");
    if (kill_at && ++calls == strtol(kill_at, NULL, 10))
        raise(SIGKILL);
    FILE *log = log_path ? fopen(log_path, "a") : NULL;
    char resolved[PATH_MAX];
    if (log) {
        fprintf(log, "%s %s\n", call, realpath(path, resolved) ? resolved : path);
        fclose(log);
    }
}

static int sync_with(long call, int fd) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    note("sync", path);
    return (int)syscall(call, fd);
}

int fsync(int fd) {
    return sync_with(SYS_fsync, fd);
}

int fdatasync(int fd) {
    return sync_with(SYS_fdatasync, fd);
}

int rename(const char *from, const char *to) {
    note("rename", from);
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
