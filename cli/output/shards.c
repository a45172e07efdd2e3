/* A run with a state commits only between lists, and only after their outputs are on the disk. So
 * after a kill, each list is in one of three conditions, and a second run can tell which:
 *
 * - It has no output. The state then has none of its keys, and the output is written.
 * - It has an output, and its keys were committed. None of them is new now, and the output stays.
 * - It has an output, but its keys were not committed. The run writes the same bytes again.
 *
 * A file that fits neither of the last two is from some other run. To keep it would lose this run's
 * lines, and to replace it would lose its own.
 *
 * A list in the third condition looks finished, so a user may leave it out of the second run. Its
 * output therefore has a marker until the commit, and a run without that list is refused. */
#include "output/shards.h"

#include "common/memory.h"
#include "common/paths.h"
#include "common/undo.h"
#include "output/packing.h"
#include "output/shard_names.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

struct shards {
    struct shard_plan plan;
    size_t finished, committed;
    bool has_warned;

    /* The output that is being written. */
    struct packing *packing; /* NULL if there is none */
    int fd;
    struct shard_paths paths;
    struct shard_keys keys;
};

static void require(bool has_succeeded, const char *path) {
    if (!has_succeeded)
        die("%s: %s", path, strerror(errno));
}

/* Makes the directories above it too. */
static void make_directory(const char *directory) {
    char path[PATH_MAX];
    size_t size = (size_t)snprintf(path, sizeof path, "%s/", directory);
    for (size_t i = 1; i < size; i++) {
        if (path[i] != '/')
            continue;
        path[i] = '\0';
        require(access(path, F_OK) == 0 || mkdir(path, 0777) == 0 || errno == EEXIST, path);
        path[i] = '/';
    }
    require(access(path, W_OK) == 0, directory);
}

struct shards *open_shards(struct shard_plan plan) {
    check_shard_names(&plan);
    make_directory(plan.directory);
    struct shards *shards = allocate_zeroed(sizeof *shards);
    shards->plan = plan;
    return shards;
}

/* A draft that a killed run left is used again. The lock keeps a run that is still alive out of it.
 */
static int open_draft(const struct shard_paths *paths) {
    int fd = open(paths->draft, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    require(fd >= 0, paths->draft);
    bool is_taken = flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK;
    struct stat opened, named;
    if (is_taken || fstat(fd, &opened) < 0 || lstat(paths->draft, &named) < 0 ||
        !is_same_file(&opened, &named))
        die("%s: another process is writing it", paths->output);
    require(ftruncate(fd, 0) == 0, paths->draft);
    return fd;
}

static void begin_shard(struct shards *shards, size_t list) {
    const struct shard_plan *plan = &shards->plan;
    shards->paths = shard_paths_for(plan, list);
    shards->fd = open_draft(&shards->paths);
    note_draft(shards->paths.draft);
    shards->packing = open_packing(shards->fd, shards->paths.output,
                                   compression_of_file(plan->lists, list), plan->threads);
    shards->keys = (struct shard_keys){0};
}

void write_shard(struct shards *shards, size_t list, const char *bytes, size_t size,
                 struct shard_keys keys) {
    if (!shards->packing)
        begin_shard(shards, list);
    shards->keys.has_any |= keys.has_any;
    shards->keys.has_new |= keys.has_new;
    write_packed(shards->packing, bytes, size);
}

static bool have_same_bytes(const char *path, const char *other_path) {
    FILE *one = fopen(path, "rbe"), *other = fopen(other_path, "rbe");
    require(one != NULL, path);
    require(other != NULL, other_path);
    char bytes[1 << 16], other_bytes[sizeof bytes];
    size_t size;
    bool are_same;
    do {
        size = fread(bytes, 1, sizeof bytes, one);
        are_same = fread(other_bytes, 1, sizeof bytes, other) == size &&
                   memcmp(bytes, other_bytes, size) == 0;
    } while (are_same && size > 0);
    require(!ferror(one) && !ferror(other), other_path);
    fclose(one);
    fclose(other);
    return are_same;
}

static bool keeps_existing(const struct shards *shards) {
    const struct shard_paths *paths = &shards->paths;
    if (shards->plan.existing != RESUME_EXISTING || access(paths->output, F_OK) < 0)
        return false;
    if (shards->keys.has_new && !have_same_bytes(paths->draft, paths->output))
        die("%s: already exists, and is not what this run writes, so it is from other input, "
            "options or state; start afresh, with a new --state and a new --output-dir",
            paths->output);
    return true;
}

static void sync_directory(const char *directory) {
    int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    require(fd >= 0 && (fsync(fd) == 0 || errno == EINVAL), directory);
    close(fd);
}

static void end_shard(struct shards *shards) {
    remove_draft();
    close_packing(shards->packing);
    shards->packing = NULL;
    close(shards->fd);
}

static void make_marker(const char *path) {
    int fd = open(path, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
    require(fd >= 0, path);
    close(fd);
}

static void warn_of_only_repeats(struct shards *shards) {
    if (shards->has_warned || !shards->keys.has_any || shards->keys.has_new)
        return;
    shards->has_warned = true;
    warning("%s: its input has no new key; if an earlier run with this state read that input, the "
            "lines are only in that run's output",
            shards->paths.output);
}

void finish_shard(struct shards *shards) {
    const struct shard_paths *paths = &shards->paths;
    finish_packing(shards->packing);
    bool is_kept = keeps_existing(shards);
    if (shards->plan.state && shards->keys.has_new)
        make_marker(paths->marker);
    if (!is_kept) {
        require(fsync(shards->fd) == 0 && rename(paths->draft, paths->output) == 0, paths->output);
        keep_draft();
        if (shards->plan.state)
            warn_of_only_repeats(shards);
    }
    /* Even an output that stays may have been renamed just before a kill, and not synced. */
    sync_directory(shards->plan.directory);
    end_shard(shards);
    shards->finished++;
}

void refuse_forgotten_shards(const struct shards *shards) {
    check_markers(&shards->plan);
}

void note_commit(struct shards *shards) {
    for (; shards->committed < shards->finished; shards->committed++) {
        struct shard_paths paths = shard_paths_for(&shards->plan, shards->committed);
        require(unlink(paths.marker) == 0 || errno == ENOENT, paths.marker);
    }
}

bool are_shards_finished(const struct shards *shards) {
    return shards->finished == shards->plan.lists->count;
}

void close_shards(struct shards *shards) {
    if (shards->packing)
        end_shard(shards);
    free(shards);
}
