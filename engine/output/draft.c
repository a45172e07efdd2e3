#include "output/draft.h"

#include "common/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

struct draft {
    struct path path, hidden;
    const char *model;
    int fd;
    struct packing *packing; /* or else the next */
    void *parquet_writer;
    bool has_its_name;
};

/* Some file systems cannot sync a directory, and nobody can sync one that they may not read. */
void sync_directory(const char *directory) {
    int fd = hold_descriptor(open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (fd < 0 && errno == EACCES)
        return;
    require(fd >= 0 && (fsync(fd) == 0 || errno == EINVAL || errno == EROFS), directory);
    close_descriptor(fd);
}

static bool has_hidden_name(const struct draft *draft, int fd) {
    struct stat opened, named;
    return fstat(fd, &opened) == 0 && lstat(draft->hidden.text, &named) == 0 &&
           is_same_file(&opened, &named);
}

/* The lock tells the draft of a run that is still alive from one that a killed run left. */
static void lock_draft(const struct draft *draft, int fd) {
    bool is_taken = flock(fd, LOCK_EX | LOCK_NB) < 0 && errno == EWOULDBLOCK;
    if (is_taken || !has_hidden_name(draft, fd))
        die_of(EBUSY, "%s: another process is writing it", draft->path.text);
}

/* It is not used again, as it may have other permissions, and someone may have it open. */
static void remove_old_draft(const struct draft *draft) {
    const char *hidden = draft->hidden.text;
    int fd = open(hidden, O_RDWR | O_NOFOLLOW | O_CLOEXEC); /* as NFS wants for a lock */
    if (fd < 0 && errno == EACCES)
        fd = open(hidden, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0 && errno == ENOENT)
        return;
    require(fd >= 0, hidden);
    lock_draft(draft, hold_descriptor(fd));
    require(unlink(hidden) == 0, hidden);
    close_descriptor(fd);
}

/* The lock keeps other writers out, but someone may have renamed another file to the path. */
static void end_draft(void *context) {
    struct draft *draft = context;
    if (draft->fd >= 0 && !draft->has_its_name && has_hidden_name(draft, draft->fd))
        unlink(draft->hidden.text);
    if (draft->fd >= 0)
        close(draft->fd);
    release(draft);
}

struct draft *begin_draft(struct draft_plan plan) {
    struct draft *draft = resize(NULL, sizeof *draft);
    *draft =
        (struct draft){.path = format_path("%s", plan.path),
                       .hidden = hidden_path(plan.path, plan.suffix ? plan.suffix : DRAFT_SUFFIX),
                       .model = plan.model,
                       .fd = -1};
    remove_old_draft(hold(draft, end_draft));
    draft->fd = open(draft->hidden.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                     plan.model ? 0600 : plan.mode);
    require(draft->fd >= 0, plan.path);
    lock_draft(draft, draft->fd);
    if (plan.parquet.count)
        draft->parquet_writer = open_parquet_writer(draft->fd, plan.parquet);
    else
        draft->packing = open_packing(draft->fd, draft->path.text, plan.compression, plan.threads);
    return draft;
}

void write_draft(struct draft *draft, const char *text, size_t size) {
    if (draft->packing)
        write_packed(draft->packing, text, size);
    else
        write_parquet_rows(draft->parquet_writer, text, size);
}

struct digest finish_draft(struct draft *draft) {
    if (draft->packing)
        return finish_packing(draft->packing);
    finish_parquet(draft->parquet_writer);
    return digest_of_file(draft->hidden.text);
}

/* Even a file that stays may have been renamed just before a kill, and not synced. */
void close_draft(struct draft *draft, bool takes_name) {
    struct path folder = folder_of(draft->path.text);
    if (takes_name) {
        require(!draft->model || bitsift_copy_permissions(draft->model, draft->fd) == BITSIFT_OK,
                draft->model);
        require(fsync(draft->fd) == 0 && rename(draft->hidden.text, draft->path.text) == 0,
                draft->path.text);
        draft->has_its_name = true;
    }
    if (draft->packing)
        close_packing(draft->packing);
    let_go(draft->parquet_writer);
    let_go(draft);
    sync_directory(folder.text);
}
