#include "fake_io.h"

#include "store/io.h"
#include "support.h"

#include <errno.h>

enum { MAX_FILES = 64, MAX_PENDING = 256, NAMES = 2, NO_FILE = 0 };

/* A write or, without data, a change of size to `offset`. */
struct change {
    uint64_t offset;
    struct bytes bytes;
};

/* Its memory only grows, as fresh pages would cost more than all the rest of the test. */
struct content {
    uint8_t *data;
    size_t size, room;
};

struct file {
    struct content current, durable;
    struct change pending[MAX_PENDING];
    size_t pending_count;
};

/* The set and its temporary file. */
struct directory {
    int files[NAMES];
};

struct fake_disk fake_disk;
static struct file files[MAX_FILES];
static int file_count;
/* Each state since the last sync, which is the first. */
static struct directory history[MAX_PENDING];
static size_t latest;

static uint64_t random_below(uint64_t limit) {
    return next_random(&fake_disk.random) % limit;
}

static bool fails(void) {
    fake_disk.calls++;
    bool is_down =
        fake_disk.fail_at && (fake_disk.stays_down ? fake_disk.calls >= fake_disk.fail_at
                                                   : fake_disk.calls == fake_disk.fail_at);
    if (is_down)
        errno = ENOSPC;
    return is_down;
}

static void set_size(struct content *bytes, size_t size) {
    if (size > bytes->room)
        bytes->data = realloc(bytes->data, bytes->room = 2 * size);
    if (size > bytes->size)
        memset(bytes->data + bytes->size, 0, size - bytes->size);
    bytes->size = size;
}

static void apply(struct content *bytes, struct change change) {
    if (!change.bytes.data || change.offset + change.bytes.size > bytes->size)
        set_size(bytes, change.offset + change.bytes.size);
    if (change.bytes.data)
        memcpy(bytes->data + change.offset, change.bytes.data, change.bytes.size);
}

static void record(int fd, struct change change) {
    assert_true(files[fd].pending_count < MAX_PENDING);
    files[fd].pending[files[fd].pending_count++] = change;
    apply(&files[fd].current, change);
}

static void settle(struct file *file, const struct content *from, struct content *to) {
    set_size(to, from->size);
    if (from->size)
        memcpy(to->data, from->data, from->size);
    while (file->pending_count)
        free(file->pending[--file->pending_count].bytes.data);
}

static void tear(struct change *change) {
    size_t from = random_below(2) ? 0 : random_below(change->bytes.size);
    change->bytes.size = 1 + random_below(change->bytes.size - from);
    change->bytes.data += from;
    change->offset += from;
}

void cut_power(void) {
    for (struct file *file = files; file <= files + file_count; file++) {
        for (size_t left = file->pending_count; left > 0; left--) {
            size_t pick = random_below(left);
            struct change change = file->pending[pick];
            file->pending[pick] = file->pending[left - 1];
            file->pending[left - 1] = change;
            if (change.bytes.size && random_below(2))
                tear(&change);
            if (random_below(4))
                apply(&file->durable, change);
        }
        settle(file, &file->durable, &file->current);
    }
    history[0] = history[random_below(latest + 1)];
    latest = 0;
}

void erase_fake_disk(void) {
    for (struct file *file = files; file <= files + file_count; file++) {
        settle(file, &(struct content){0}, &file->current);
        settle(file, &(struct content){0}, &file->durable);
    }
    file_count = 0;
    history[latest = 0] = (struct directory){{NO_FILE}};
    fake_disk = (struct fake_disk){0};
}

static int *entry(const char *path) {
    return &history[latest].files[strstr(path, "-tmp") != NULL];
}

static void begin_directory_change(void) {
    assert_true(latest + 1 < MAX_PENDING);
    history[latest + 1] = history[latest];
    latest++;
}

static int look_up(const char *path) {
    if (fails())
        return -1;
    errno = ENOENT;
    return *entry(path) == NO_FILE ? -1 : *entry(path);
}

int bs_io_open(const char *path, enum bs_open_mode mode) {
    int fd = look_up(path);
    if (fd < 0 && errno == ENOENT && mode >= BS_OPEN_OR_CREATE) {
        assert_true(file_count + 1 < MAX_FILES);
        begin_directory_change();
        fd = *entry(path) = ++file_count;
    }
    fake_disk.open_files += fd >= 0;
    return fd;
}

void bs_io_close(int fd) {
    assert_true(fd > NO_FILE);
    fake_disk.open_files--;
}

/* Reads and writes are short at every 64 KiB and 1,000 bytes further on. */
static size_t shorten(uint64_t offset, size_t size) {
    size_t at = offset % 65536, room = (at < 1000 ? 1000 : 65536) - at;
    return size < room ? size : room;
}

ptrdiff_t bs_io_read(int fd, uint64_t offset, void *into, size_t size) {
    struct content bytes = files[fd].current;
    if (fails())
        return -1;
    if (offset >= bytes.size)
        return 0;
    size = shorten(offset, size < bytes.size - offset ? size : bytes.size - offset);
    memcpy(into, bytes.data + offset, size);
    return (ptrdiff_t)size;
}

ptrdiff_t bs_io_write(int fd, uint64_t offset, const void *data, size_t size) {
    if (fails())
        return -1;
    size = shorten(offset, size);
    record(fd, (struct change){offset, {memcpy(malloc(size), data, size), size}});
    return (ptrdiff_t)size;
}

int bs_io_resize(int fd, uint64_t size) {
    if (fails())
        return -1;
    record(fd, (struct change){.offset = size});
    return 0;
}

int bs_io_sync(int fd) {
    if (fails())
        return -1;
    settle(&files[fd], &files[fd].current, &files[fd].durable);
    return 0;
}

int bs_io_sync_name(const char *path) {
    (void)path;
    if (fails())
        return -1;
    history[0] = history[latest];
    latest = 0;
    return 0;
}

int bs_io_rename(const char *from, const char *to) {
    int file = look_up(from);
    if (file < 0)
        return -1;
    begin_directory_change();
    *entry(from) = NO_FILE;
    if (to)
        *entry(to) = file;
    return 0;
}

int bs_io_remove(const char *path) {
    return bs_io_rename(path, NULL);
}

int bs_io_lock(int fd, bool wait) {
    (void)fd, (void)wait;
    return fails() ? -1 : 0;
}

void bs_io_unlock(int fd) {
    (void)fd;
}

void bs_io_leave_lock(int fd) {
    (void)fd;
}

int bs_io_facts(int fd, struct bs_file_facts *facts) {
    if (fd < 0 || fails())
        return -1;
    *facts = (struct bs_file_facts){1, (uint64_t)fd, files[fd].current.size, true, 0};
    return 0;
}

int bs_io_facts_by_name(const char *path, struct bs_file_facts *facts) {
    return bs_io_facts(look_up(path), facts);
}

int bs_io_copy_permissions(int from, int to, struct bs_sources sources) {
    (void)from, (void)to, (void)sources;
    return fails() ? -1 : 0;
}

int bs_io_full_path(const char *path, bool resolve_links, char full[PATH_MAX]) {
    (void)resolve_links;
    snprintf(full, PATH_MAX, "%s", path);
    return fails() ? -1 : 0;
}

void *bs_io_map(int fd, uint64_t offset, size_t size) {
    (void)fd, (void)offset, (void)size;
    errno = ENODEV;
    return NULL;
}

void bs_io_unmap(void *memory, size_t size) {
    (void)memory, (void)size;
}
