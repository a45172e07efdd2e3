#include "commands/old_runs.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { VERSION_OFFSET = 8, FIRST_VERSION_WITH_NOTES = 4 };

bool is_from_old_release(const struct target *state) {
    uint32_t version = 0;
    int fd = open(state->name, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || pread(fd, &version, sizeof version, VERSION_OFFSET) < 0)
        die("%s: %s", state->name, strerror(errno));
    close(fd);
    return version < FIRST_VERSION_WITH_NOTES;
}

bool must_trust_old_output(const struct target *state, const char *input,
                           const struct shard_paths *paths) {
    struct stat output;
    if (!(state->info.window || state->info.window_keys) || !find_file(paths->output, &output))
        return false;
    struct timespec changed = stat_list(input).st_mtim, written = output.st_mtim;
    return changed.tv_sec != written.tv_sec ? changed.tv_sec < written.tv_sec
                                            : changed.tv_nsec <= written.tv_nsec;
}

void refuse_forgotten_output(const char *output) {
    die("%s: the run that wrote it stopped before it saved those keys, so their repeats would get "
        "through; name all of that run's inputs again, or add --give-up",
        output);
}

static void check_marker(void *named, const struct shard_paths *paths) {
    if (entries_named(*(struct ledger_index *)named, shard_name(paths->output)).count == 0 &&
        find_file(paths->output, &(struct stat){0}))
        refuse_forgotten_output(paths->output);
}

void refuse_forgotten_markers(const char *directory, struct ledger_index named) {
    visit_markers(directory, check_marker, &named);
}

static void remove_marker(void *context, const struct shard_paths *paths) {
    (void)context;
    if (unlink(paths->marker) < 0 && errno != ENOENT)
        die("%s: %s", paths->marker, strerror(errno));
}

void remove_markers(const char *directory) {
    visit_markers(directory, remove_marker, NULL);
}
