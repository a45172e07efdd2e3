#include "output/shard_names.h"

#include "common/memory.h"
#include "common/paths.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *shard_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static const char marker_suffix[] = ".bitsift-new";

struct shard_paths shard_paths_in(const char *directory, const char *name) {
    struct shard_paths paths;
    const char *slash = directory[strlen(directory) - 1] == '/' ? "" : "/";
    if (snprintf(paths.output, PATH_MAX, "%s%s%s", directory, slash, name) >= PATH_MAX ||
        snprintf(paths.draft, PATH_MAX, "%s%s.%s.bitsift-tmp", directory, slash, name) >=
            PATH_MAX ||
        snprintf(paths.marker, PATH_MAX, "%s%s.%s%s", directory, slash, name, marker_suffix) >=
            PATH_MAX)
        die("--output-dir: the path is too long");
    return paths;
}

bool find_file(const char *path, struct stat *status) {
    if (stat(path, status) == 0)
        return true;
    if (errno != ENOENT && errno != ENOTDIR)
        die("%s: %s", path, strerror(errno));
    return false;
}

/* A corpus may have many thousands of files, so both checks on pairs of them sort. */
struct input {
    const char *path;
    struct stat status;
};

static int compare_names(const void *one, const void *other) {
    const struct input *a = one, *b = other;
    return strcmp(shard_name(a->path), shard_name(b->path));
}

static int compare_files(const void *one, const void *other) {
    const struct stat *a = &((const struct input *)one)->status;
    const struct stat *b = &((const struct input *)other)->status;
    if (a->st_dev != b->st_dev)
        return a->st_dev < b->st_dev ? -1 : 1;
    return (a->st_ino > b->st_ino) - (a->st_ino < b->st_ino);
}

static void refuse_equal_names(struct input *inputs, size_t count) {
    qsort(inputs, count, sizeof *inputs, compare_names);
    for (size_t i = 1; i < count; i++)
        if (compare_names(&inputs[i - 1], &inputs[i]) == 0)
            die("%s and %s would have one output, as they have one name; rename one, or give each "
                "directory a run of its own with the same --state",
                inputs[i - 1].path, inputs[i].path);
}

/* The inputs are sorted by file. Says whether anything is at the path. */
static bool check_path(const char *path, const struct input *inputs, size_t count) {
    struct input found = {.path = path};
    if (!find_file(path, &found.status))
        return false;
    const struct input *input = bsearch(&found, inputs, count, sizeof *inputs, compare_files);
    if (input)
        die("%s is both an input and an output; name another --output-dir", input->path);
    if (!S_ISREG(found.status.st_mode))
        die("%s: already exists, and is not a regular file", path);
    return true;
}

/* The state may not exist yet, so it is known by its directory and its name. */
static bool is_state(const struct shard_plan *plan, const char *output) {
    if (!plan->state || are_one_file(plan->state, output))
        return plan->state != NULL;
    char directory[PATH_MAX];
    const char *name = shard_name(plan->state);
    snprintf(directory, sizeof directory, "%.*s.", (int)(name - plan->state), plan->state);
    struct input ours, theirs;
    return strcmp(name, shard_name(output)) == 0 && stat(plan->directory, &ours.status) == 0 &&
           stat(directory, &theirs.status) == 0 && compare_files(&ours, &theirs) == 0;
}

void check_shard_names(const struct shard_plan *plan) {
    const struct lists *lists = plan->lists;
    if (!plan->directory[0])
        die("--output-dir needs the name of a directory");
    struct input *inputs = resize(NULL, lists->count * sizeof *inputs);
    for (size_t i = 0; i < lists->count; i++) {
        if (!is_named_file(lists, i))
            die("--output-dir names each output after its input, which must be a regular file, "
                "and %s is not",
                list_name(lists->paths[i]));
        inputs[i] = (struct input){lists->paths[i], stat_list(lists->paths[i])};
    }
    refuse_equal_names(inputs, lists->count);
    qsort(inputs, lists->count, sizeof *inputs, compare_files);
    for (size_t i = 0; i < lists->count; i++) {
        struct shard_paths paths = shard_paths_in(plan->directory, shard_name(lists->paths[i]));
        check_path(paths.draft, inputs, lists->count);
        check_path(paths.marker, inputs, lists->count);
        if (check_path(paths.output, inputs, lists->count) && plan->refuses_existing)
            die("%s: already exists; add --force to replace it", paths.output);
        if (is_state(plan, paths.output))
            die("%s is both the set and an output; give --state another name", plan->state);
    }
    free(inputs);
}

void visit_markers(const char *directory,
                   void (*visit)(void *context, const struct shard_paths *paths), void *context) {
    DIR *entries = opendir(directory);
    if (!entries)
        die("%s: %s", directory, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(entries));) {
        const char *hidden = entry->d_name;
        if (hidden[0] != '.' || !has_suffix(hidden + 1, strlen(hidden + 1), marker_suffix))
            continue;
        char name[NAME_MAX + 1];
        snprintf(name, sizeof name, "%.*s", (int)(strlen(hidden + 1) - strlen(marker_suffix)),
                 hidden + 1);
        struct shard_paths paths = shard_paths_in(directory, name);
        visit(context, &paths);
    }
    closedir(entries);
}
