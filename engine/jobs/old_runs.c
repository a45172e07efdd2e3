#include "jobs/old_runs.h"

#include "output/output_names.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { VERSION_OFFSET = 8, FIRST_VERSION_WITH_NOTES = 4 };

bool is_from_old_release(const struct target *state) {
    uint32_t version = 0;
    int fd = open_to_read(state->name);
    if (fd < 0 || pread(fd, &version, sizeof version, VERSION_OFFSET) < 0)
        die_of_errno(state->name);
    close_descriptor(fd);
    return version < FIRST_VERSION_WITH_NOTES;
}

bool must_trust_old_output(const struct target *state, const char *input, const char *output) {
    struct stat status;
    if (!(state->info.window || state->info.window_keys) || !find_file(output, &status))
        return false;
    struct timespec changed = stat_list(input).st_mtim, written = status.st_mtim;
    return changed.tv_sec != written.tv_sec ? changed.tv_sec < written.tv_sec
                                            : changed.tv_nsec <= written.tv_nsec;
}

void refuse_forgotten_output(const char *output) {
    die("%s: the run that wrote it stopped before it saved those keys, so their repeats would get "
        "through; name all of that run's inputs again, or add --give-up",
        output);
}

bool has_marker(const char *output) {
    return find_file(hidden_path(output, MARKER_SUFFIX).text, &(struct stat){0});
}

/* `visit` gets the path of each output that has a marker. */
static void visit_markers(const char *directory, void (*visit)(void *context, const char *output),
                          void *context) {
    DIR *entries = open_folder(directory);
    for (const struct dirent *entry; (entry = readdir(entries));) {
        const char *name = entry->d_name + 1;
        if (entry->d_name[0] == '.' && has_suffix(name, strlen(name), MARKER_SUFFIX))
            visit(
                context,
                path_in(directory,
                        format_path("%.*s", (int)(strlen(name) - strlen(MARKER_SUFFIX)), name).text)
                    .text);
    }
    let_go(entries);
}

static void check_marker(void *named, const char *output) {
    if (entries_named(*(struct ledger_index *)named, last_name(output)).count == 0 &&
        find_file(output, &(struct stat){0}))
        refuse_forgotten_output(output);
}

void refuse_forgotten_markers(const char *directory, struct ledger_index named) {
    visit_markers(directory, check_marker, &named);
}

static void remove_marker(void *context, const char *output) {
    (void)context;
    struct path marker = hidden_path(output, MARKER_SUFFIX);
    require(unlink(marker.text) == 0 || errno == ENOENT, marker.text);
}

void remove_markers(const char *directory) {
    visit_markers(directory, remove_marker, NULL);
}
