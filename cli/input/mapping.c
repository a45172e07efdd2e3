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
    bool is_whole;
};

/* SIGBUS comes when a mapped page is gone from the file. The run ends as it would in a crash: the
 * set keeps its last commit. */
static void on_lost_page(int number) {
    static const char message[] = "bitsift: a list was cut short or became unreadable while it was "
                                  "being read; run again when it is whole\n";
    (void)number;
    ssize_t ignored = write(STDERR_FILENO, message, sizeof message - 1);
    (void)ignored;
    remove_new_file();
    remove_draft();
    _exit(EXIT_ERROR);
}

static uint64_t size_of_file(int fd) {
    struct stat status;
    return fstat(fd, &status) < 0 ? 0 : (uint64_t)status.st_size;
}

static struct mapping *open_mapping(int fd, uint64_t start, uint64_t end, bool is_whole) {
    char *bytes = mmap(NULL, end - start, PROT_READ, MAP_SHARED, fd, (off_t)start);
    if (bytes == MAP_FAILED)
        return NULL;
    if (!is_whole)
        madvise(bytes, end - start, MADV_SEQUENTIAL);
    sigaction(SIGBUS, &(struct sigaction){.sa_handler = on_lost_page}, NULL);
    struct mapping *mapping = resize(NULL, sizeof *mapping);
    *mapping = (struct mapping){
        .users = 1, .bytes = bytes, .start = start, .end = end, .is_whole = is_whole};
    return mapping;
}

static struct mapping *map_stretch(int fd, uint64_t offset, size_t size) {
    uint64_t file_size = size_of_file(fd), start = offset - offset % HUGE_PAGE_BYTES;
    if (file_size < offset + size)
        return NULL;
    return open_mapping(fd, start, smaller(start + HUGE_PAGE_BYTES + size, file_size), false);
}

struct mapping *map_whole_file(int fd) {
    uint64_t size = size_of_file(fd);
    return size < HUGE_PAGE_BYTES ? NULL : open_mapping(fd, 0, size, true);
}

bitsift_key whole_file_of(const struct mapping *mapping) {
    return (bitsift_key){mapping->bytes, mapping->is_whole ? mapping->end : 0};
}

const char *map_bytes(struct mapping **mapping, int fd, uint64_t offset, size_t size) {
    bool holds_them = *mapping && offset >= (*mapping)->start && offset + size <= (*mapping)->end;
    if (!holds_them) {
        release_mapping(mapping);
        *mapping = map_stretch(fd, offset, size);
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
