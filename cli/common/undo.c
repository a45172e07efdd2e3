#include "common/undo.h"

#include <stdatomic.h>
#include <stddef.h>
#include <sys/stat.h>
#include <unistd.h>

struct noted_file {
    const char *_Atomic path;
    struct stat as_made;
};

static struct noted_file new_file, draft;

static void note(struct noted_file *file, const char *path) {
    if (lstat(path, &file->as_made) == 0)
        file->path = path;
}

static void remove_noted(struct noted_file *file) {
    const char *path = atomic_exchange(&file->path, NULL);
    struct stat now;
    /* The lock keeps other writers out, but someone may have renamed another file to this path. */
    if (path && lstat(path, &now) == 0 && now.st_dev == file->as_made.st_dev &&
        now.st_ino == file->as_made.st_ino)
        unlink(path);
}

void note_new_file(const char *path) {
    note(&new_file, path);
}

void keep_new_file(void) {
    new_file.path = NULL;
}

void remove_new_file(void) {
    remove_noted(&new_file);
}

void note_draft(const char *path) {
    note(&draft, path);
}

void keep_draft(void) {
    draft.path = NULL;
}

void remove_draft(void) {
    remove_noted(&draft);
}
