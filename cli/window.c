#include "window.h"

#include "report.h"
#include "undo.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Windows start at huge pages, which the system can map whole. Mapped pages count as the process's
 * memory, so a window is little more than one. */
enum { WINDOW_STEP = 2 << 20 };

struct window {
    atomic_uint users;
    char *bytes;
    uint64_t start, end;
};

/* As after a crash, nothing since the last commit is recorded. */
static void on_lost_page(int number) {
    static const char message[] = "bitsift: a list was cut short or became unreadable while it was "
                                  "being read; run again, or pass it through a pipe\n";
    (void)number;
    ssize_t ignored = write(STDERR_FILENO, message, sizeof message - 1);
    (void)ignored;
    remove_new_file();
    _exit(EXIT_ERROR);
}

static struct window *open_window(int fd, uint64_t offset, size_t size) {
    struct stat status;
    if (fstat(fd, &status) < 0 || (uint64_t)status.st_size < offset + size)
        return NULL;
    uint64_t start = offset - offset % WINDOW_STEP, end = start + WINDOW_STEP + size;
    end = end < (uint64_t)status.st_size ? end : (uint64_t)status.st_size;
    char *bytes = mmap(NULL, end - start, PROT_READ, MAP_SHARED, fd, (off_t)start);
    if (bytes == MAP_FAILED)
        return NULL;
    madvise(bytes, end - start, MADV_SEQUENTIAL);
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_lost_page}, NULL);
    struct window *window = resize(NULL, sizeof *window);
    *window = (struct window){1, bytes, start, end};
    return window;
}

char *view_file(struct window **window, int fd, uint64_t offset, size_t size) {
    if (!*window || offset < (*window)->start || offset + size > (*window)->end) {
        release_window(window);
        *window = open_window(fd, offset, size);
    }
    return *window ? (*window)->bytes + (offset - (*window)->start) : NULL;
}

struct window *share_window(struct window *window) {
    window->users++;
    return window;
}

void release_window(struct window **window) {
    if (*window && --(*window)->users == 0) {
        munmap((*window)->bytes, (*window)->end - (*window)->start);
        free(*window);
    }
    *window = NULL;
}
