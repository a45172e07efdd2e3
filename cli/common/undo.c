#include "common/undo.h"

#include <stdatomic.h>
#include <stddef.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *_Atomic new_path;
static struct stat as_made;

void note_new_file(const char *path) {
    if (lstat(path, &as_made) == 0)
        new_path = path;
}

void keep_new_file(void) {
    new_path = NULL;
}

void remove_new_file(void) {
    const char *path = atomic_exchange(&new_path, NULL);
    struct stat now;
    /* The lock keeps other writers out, but someone may have renamed another file to this path. */
    if (path && lstat(path, &now) == 0 && now.st_dev == as_made.st_dev &&
        now.st_ino == as_made.st_ino)
        unlink(path);
}
