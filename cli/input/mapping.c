#include "input/mapping.h"

#include "common/memory.h"
#include "common/messages.h"
#include "common/undo.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A mapping starts at a huge page, which the system can map whole. It is little longer than one,
 * because mapped pages count as the process's memory. */
enum { HUGE_PAGE_BYTES = 2 << 20 };

struct mapping {
    atomic_uint users;
    char *bytes;
    uint64_t start, end; /* offsets in the file */
};

/* SIGBUS comes when a mapped page is gone from the file. The run ends as it would in a crash: the
 * set keeps its last commit. */
static void on_lost_page(int number) {
    static const char message[] = "bitsift: a list was cut short or became unreadable while it was "
                                  "being read; run again, or pass it through a pipe\n";
    (void)number;
    ssize_t ignored = write(STDERR_FILENO, message, sizeof message - 1);
    (void)ignored;
    remove_new_file();
    remove_draft();
    _exit(EXIT_ERROR);
}

static struct mapping *open_mapping(int fd, uint64_t offset, size_t size) {
    struct stat status;
    if (fstat(fd, &status) < 0 || (uint64_t)status.st_size < offset + size)
        return NULL;
    uint64_t start = offset - offset % HUGE_PAGE_BYTES;
    uint64_t end = start + HUGE_PAGE_BYTES + size;
    if (end > (uint64_t)status.st_size)
        end = (uint64_t)status.st_size;
    char *bytes = mmap(NULL, end - start, PROT_READ, MAP_SHARED, fd, (off_t)start);
    if (bytes == MAP_FAILED)
        return NULL;
    madvise(bytes, end - start, MADV_SEQUENTIAL);
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_lost_page}, NULL);
    struct mapping *mapping = resize(NULL, sizeof *mapping);
    *mapping = (struct mapping){.users = 1, .bytes = bytes, .start = start, .end = end};
    return mapping;
}

const char *map_bytes(struct mapping **mapping, int fd, uint64_t offset, size_t size) {
    bool holds_them = *mapping && offset >= (*mapping)->start && offset + size <= (*mapping)->end;
    if (!holds_them) {
        release_mapping(mapping);
        *mapping = open_mapping(fd, offset, size);
    }
    return *mapping ? (*mapping)->bytes + (offset - (*mapping)->start) : NULL;
}

struct mapping *share_mapping(struct mapping *mapping) {
    mapping->users++;
    return mapping;
}

void release_mapping(struct mapping **mapping) {
    struct mapping *released = *mapping;
    *mapping = NULL;
    if (!released)
        return;
    bool was_last_user = atomic_fetch_sub(&released->users, 1) == 1;
    if (was_last_user) {
        munmap(released->bytes, released->end - released->start);
        free(released);
    }
}
