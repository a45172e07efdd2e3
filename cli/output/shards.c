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
    draft_judge *judge; /* or NULL */
    void *judge_context;
    size_t finished;

    /* The output that is being written. */
    struct packing *packing; /* NULL if there is none */
    int fd;
    struct shard_paths paths;
    struct draft draft;
};

static void require(bool has_succeeded, const char *path) {
    if (!has_succeeded)
        die("%s: %s", path, strerror(errno));
}

/* Some file systems cannot sync a directory, and nobody can sync one that they may not read. */
static void sync_directory(const char *directory) {
    int fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 && errno == EACCES)
        return;
    require(fd >= 0 && (fsync(fd) == 0 || errno == EINVAL || errno == EROFS), directory);
    close(fd);
}

/* Makes the directories above it too. A power cut must not take one away from under a commit, and
 * one that exists may be from a run that was killed before it could sync. */
static void make_directory(const char *directory) {
    char path[PATH_MAX], parent[PATH_MAX + 3];
    size_t size = (size_t)snprintf(path, sizeof path, "%s/", directory);
    for (size_t i = 1; i < size; i++) {
        if (path[i] != '/')
            continue;
        path[i] = '\0';
        require(access(path, F_OK) == 0 || mkdir(path, 0777) == 0 || errno == EEXIST, path);
        snprintf(parent, sizeof parent, "%s/..", path);
        sync_directory(parent);
        path[i] = '/';
    }
    require(access(path, R_OK | W_OK) == 0, directory);
}

struct shards *open_shards(struct shard_plan plan) {
    check_shard_names(&plan);
    make_directory(plan.directory);
    struct shards *shards = allocate_zeroed(sizeof *shards);
    shards->plan = plan;
    return shards;
}

void set_draft_judge(struct shards *shards, draft_judge *judge, void *context) {
    shards->judge = judge;
    shards->judge_context = context;
}

/* The lock tells the draft of a run that is still alive from one that a killed run left. */
static void lock_draft(int fd, const struct shard_paths *paths) {
    bool is_taken = flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK;
    struct stat opened, named;
    if (is_taken || fstat(fd, &opened) < 0 || lstat(paths->draft, &named) < 0 ||
        !is_same_file(&opened, &named))
        die("%s: another process is writing it", paths->output);
}

/* It is not used again, as it may have other permissions, and someone may have it open. */
static void remove_old_draft(const struct shard_paths *paths) {
    int fd = open(paths->draft, O_RDWR | O_NOFOLLOW | O_CLOEXEC); /* as NFS wants for a lock */
    if (fd < 0 && errno == EACCES)
        fd = open(paths->draft, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT)
        return;
    require(fd >= 0, paths->draft);
    lock_draft(fd, paths);
    require(unlink(paths->draft) == 0, paths->draft);
    close(fd);
}

static void begin_shard(struct shards *shards, size_t list) {
    const struct shard_plan *plan = &shards->plan;
    const struct compression *compression = compression_of_file(plan->lists, list);
    const struct shard_paths *paths = &shards->paths;
    shards->paths = shard_paths_in(plan->directory, shard_name(plan->lists->paths[list]));
    remove_old_draft(paths);
    shards->fd = open(paths->draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    require(shards->fd >= 0, paths->draft);
    lock_draft(shards->fd, paths);
    note_draft(paths->draft);
    shards->packing = open_packing(shards->fd, paths->output, compression, plan->threads);
    shards->draft = (struct draft){.list = list};
}

void write_shard(struct shards *shards, size_t list, const char *bytes, size_t size,
                 struct shard_keys keys) {
    if (!shards->packing)
        begin_shard(shards, list);
    shards->draft.keys.has_any |= keys.has_any;
    shards->draft.keys.has_new |= keys.has_new;
    write_packed(shards->packing, bytes, size);
}

static void end_shard(struct shards *shards) {
    remove_draft();
    close_packing(shards->packing);
    shards->packing = NULL;
    close(shards->fd);
}

void finish_shard(struct shards *shards) {
    const struct shard_paths *paths = &shards->paths;
    shards->draft.digest = finish_packing(shards->packing);
    if (!shards->judge || shards->judge(shards->judge_context, &shards->draft)) {
        require(bitsift_copy_permissions(shards->plan.lists->paths[shards->draft.list],
                                         shards->fd) == BITSIFT_OK,
                shards->plan.lists->paths[shards->draft.list]);
        require(fsync(shards->fd) == 0 && rename(paths->draft, paths->output) == 0, paths->output);
        keep_draft();
        /* Only the state knows that this output is part of an unfinished run. */
        keep_new_file();
    }
    end_shard(shards);
    /* Even an output that stays may have been renamed just before a kill, and not synced. */
    sync_directory(shards->plan.directory);
    shards->finished++;
}

bool are_shards_finished(const struct shards *shards) {
    return shards->finished == shards->plan.lists->count;
}

void close_shards(struct shards *shards) {
    if (shards->packing)
        end_shard(shards);
    free(shards);
}
