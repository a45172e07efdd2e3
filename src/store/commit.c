/* Writing a set to its file, in such a way that a crash at any moment leaves a whole commit.
 *
 * A small change is appended as a section and synced, and only then are the roots moved past it. A
 * large change, or one section too many, makes a new file that is renamed over the old one. Neither
 * way touches a committed section. */
#include "store/file.h"

#include "base/status.h"

#include <errno.h>
#include <stdio.h>

enum {
    MAX_SECTIONS = 1024,       /* each costs a later open two reads */
    MAX_WASTE_DIVISOR = 4,     /* outdated pages may add a quarter to the file, */
    MIN_WASTE_BYTES = 1 << 16, /* and this much to the smallest */
    MIN_HOLE_BYTES = 1 << 16,
};

struct file_sink {
    struct bs_sink sink;
    int fd;
    uint64_t offset;
};

static bitsift_status write_at(int fd, uint64_t offset, const void *data, size_t size) {
    for (size_t done = 0; done < size;) {
        ptrdiff_t written = bs_io_write(fd, offset + done, (const char *)data + done, size - done);
        if (written < 0 && errno != EINTR)
            return BITSIFT_ERROR_IO;
        if (written > 0)
            done += (size_t)written;
    }
    return BITSIFT_OK;
}

/* Zeros become holes, so that an empty filter of any size is saved at once. */
static bitsift_status write_to_file(struct bs_sink *sink, const void *data, size_t size) {
    struct file_sink *out = (struct file_sink *)sink;
    out->offset += size;
    if (size >= MIN_HOLE_BYTES && bs_is_zero(data, size))
        return BITSIFT_OK;
    return write_at(out->fd, out->offset - size, data, size);
}

/* Writes the section from `offset` on, in place of whatever a crash left there, and syncs it. */
static bitsift_status write_durably(int fd, uint64_t offset, struct bs_section section,
                                    struct bs_position *position) {
    struct file_sink out = {{write_to_file}, fd, offset};
    BS_TRY(bs_io_status(bs_io_resize(fd, offset)));
    BS_TRY(bs_write_section(section, &out.sink, position));
    BS_TRY(bs_io_status(bs_io_resize(fd, position->end)));
    return bs_io_status(bs_io_sync(fd));
}

/* Whether the path names the file that is locked, or nothing if none is. Keys committed to a file
 * that someone has since moved or replaced would be lost without a word. */
static bitsift_status check_path(const struct bs_file *file) {
    struct bs_file_facts named;
    bool exists = bs_io_facts_by_name(file->path, &named) == 0;
    if (!exists && errno != ENOENT)
        return BITSIFT_ERROR_IO;
    if (file->fd < 0)
        return exists ? BITSIFT_ERROR_EXISTS : BITSIFT_OK;
    errno = ESTALE;
    return exists && bs_same_file(&named, &file->identity) ? BITSIFT_OK : BITSIFT_ERROR_IO;
}

static ptrdiff_t write_exported(void *sink, const void *data, size_t size) {
    return write_to_file(sink, data, size) < 0 ? -1 : (ptrdiff_t)size;
}

static bitsift_status export_durably(int fd, struct bs_payload payload) {
    struct file_sink out = {{write_to_file}, fd, 0};
    BS_TRY(bs_io_status(bs_io_resize(fd, 0)));
    BS_TRY(
        payload.exporter(payload.set, &(bitsift_stream){.write = write_exported, .context = &out}));
    BS_TRY(bs_io_status(bs_io_resize(fd, out.offset)));
    return bs_io_status(bs_io_sync(fd));
}

/* The file then starts private, as whoever opens it while it is empty could read it later. */
static bool takes_permissions(struct bs_payload payload, const struct bs_file *file) {
    return file->fd >= 0 || payload.sources.count;
}

static bitsift_status fill_and_rename(struct bs_payload payload, const struct bs_file *file,
                                      const char *temporary, int fd, struct bs_position *position) {
    BS_TRY(check_path(file));
    if (takes_permissions(payload, file))
        BS_TRY(bs_io_status(bs_io_copy_permissions(file->fd, fd, payload.sources)));
    if (payload.exporter)
        BS_TRY(export_durably(fd, payload));
    else
        BS_TRY(write_durably(fd, 0, bs_outline_section(payload.set, true), position));
    return bs_io_status(bs_io_rename(temporary, file->path));
}

static bitsift_status sync_name(struct bs_file *file) {
    BS_TRY(bs_io_status(bs_io_sync_name(file->path)));
    file->is_name_synced = true;
    return BITSIFT_OK;
}

bitsift_status bs_publish(struct bs_payload payload, struct bs_file *file, uint32_t flags) {
    /* The temporary name is fixed. So its lock orders those who race to create the set, and what a
     * crash leaves behind is used again, where random names would pile up. */
    char temporary[PATH_MAX + 16];
    (void)snprintf(temporary, sizeof temporary, "%s.bitsift-tmp", file->path);
    int fd;
    struct bs_file_facts identity;
    struct bs_position position = BS_LOG_START;
    enum bs_open_mode mode =
        takes_permissions(payload, file) ? BS_OPEN_OR_CREATE_PRIVATE : BS_OPEN_OR_CREATE;
    BS_TRY(bs_open_file(temporary, mode, flags, &fd, &identity));
    bitsift_status status = fill_and_rename(payload, file, temporary, fd, &position);
    if (status < 0) {
        int cause = errno;
        bs_io_remove(temporary);
        bs_io_unlock(fd);
        bs_io_close(fd);
        errno = cause;
        return status;
    }
    bs_replace_fd(file, fd);
    file->identity = identity;
    file->log.position = position;
    file->log.sections = 1;
    file->log.whole_bytes = position.end;
    return sync_name(file);
}

/* A section after those of another set, which was written over the file, would damage that. */
static bitsift_status check_contents(struct bs_file *file) {
    struct bs_roots roots;
    bitsift_status status = bs_read_roots(&file->storage, &roots);
    if (status == BITSIFT_ERROR_IO ||
        (status == BITSIFT_OK && roots.latest.end == file->log.position.end &&
         roots.latest.checksum == file->log.position.checksum))
        return status;
    errno = ESTALE;
    return BITSIFT_ERROR_IO;
}

static bitsift_status append(struct bs_file *file, struct bs_section section) {
    struct bs_position position = file->log.position;
    struct bs_root root;
    BS_TRY(check_path(file));
    BS_TRY(check_contents(file));
    /* Whoever renamed the file here may have been killed before making that durable. */
    if (!file->is_name_synced)
        BS_TRY(sync_name(file));
    BS_TRY(write_durably(file->fd, position.end, section, &position));
    bs_make_root(position, &root);
    /* The roots are written one at a time, and the better one last, so that one is always whole.
     * Both are written, so that later damage to either cannot silently undo this commit. */
    for (unsigned i = 1; i <= 2; i++) {
        uint64_t copy = (file->best_root + i) % 2;
        BS_TRY(write_at(file->fd, copy * BS_ROOT_BYTES, &root, sizeof root));
        BS_TRY(bs_io_status(bs_io_sync(file->fd)));
    }
    file->log.position = position;
    file->log.sections++;
    return BITSIFT_OK;
}

static uint64_t with_waste(uint64_t bytes) {
    return bytes + bytes / MAX_WASTE_DIVISOR + MIN_WASTE_BYTES;
}

/* To measure a bitmap is to go through all of it, so the last measure serves for as long as it can.
 */
static bool is_tolerable(const bitsift_set *set, uint64_t file_bytes) {
    struct bs_decoder *log = &set->file->log;
    if (file_bytes > with_waste(log->whole_bytes)) {
        struct bs_section whole = bs_outline_section(set, true);
        log->whole_bytes = BS_FIRST_SECTION + bs_section_bytes(&whole.header);
    }
    return file_bytes <= with_waste(log->whole_bytes);
}

static bitsift_status commit(bitsift_set *set) {
    struct bs_file *file = set->file;
    struct bs_section changes = bs_outline_section(set, false);
    bool can_append = !file->needs_rewrite && bs_can_append(set);
    if (can_append && !bs_has_changed(&changes))
        return BITSIFT_OK;
    uint64_t appended = file->log.position.end + bs_section_bytes(&changes.header);
    if (can_append && file->log.sections < MAX_SECTIONS && is_tolerable(set, appended))
        return append(file, changes);
    BS_TRY(bs_load_regions(set));
    return bs_publish((struct bs_payload){.set = set}, file, 0);
}

bitsift_status bitsift_commit(bitsift_set *set) {
    if (!set->file)
        return BITSIFT_ERROR_UNSUPPORTED;
    /* A child's copy knows nothing of what the parent or another child has written since. */
    if (!set->is_read_only && set->file->writer != getpid())
        return BITSIFT_ERROR_FORKED;
    struct bs_access access;
    bitsift_status status = bs_begin_write(set, &access);
    if (status == BITSIFT_OK) {
        status = commit(set);
        set->file->needs_rewrite = status < 0;
    }
    if (status == BITSIFT_OK)
        bs_mark_committed(set);
    return bs_end(&access, status);
}

/* Any file but a set may be the only copy of the user's data. */
static bitsift_status check_replaceable(struct bs_file *file) {
    struct bs_roots roots;
    bitsift_status status =
        file->identity.size ? bs_read_roots(&file->storage, &roots) : BITSIFT_OK;
    return status == BITSIFT_ERROR_FORMAT || status == BITSIFT_ERROR_IO ? status : BITSIFT_OK;
}

static bitsift_status save(struct bs_payload payload, struct bs_file *file, uint32_t flags) {
    const bitsift_set *set = payload.set;
    if (!(flags & BITSIFT_REPLACE)) {
        BS_TRY(check_path(file));
        return bs_publish(payload, file, flags);
    }
    /* Waiting for the set's own lock would never end. */
    if (set->file && !set->is_read_only && bs_io_facts_by_name(file->path, &file->identity) == 0 &&
        bs_same_file(&file->identity, &set->file->identity))
        return BITSIFT_ERROR_LOCKED;
    bitsift_status status;
    do {
        status = bs_open_file(file->path, BS_OPEN_WRITE, flags, &file->fd, &file->identity);
        if (status == BITSIFT_OK && !payload.exporter)
            BS_TRY(check_replaceable(file));
        if (status == BITSIFT_OK || (status == BITSIFT_ERROR_IO && errno == ENOENT))
            status = bs_publish(payload, file, flags);
    } while (status == BITSIFT_ERROR_EXISTS); /* it appeared meanwhile: lock it first */
    return status;
}

/* An exporter takes the set's lock itself. */
static bitsift_status save_under_lock(struct bs_payload payload, struct bs_file *file,
                                      uint32_t flags) {
    struct bs_access access;
    bitsift_status status = bs_begin_scan(payload.set, &access);
    if (status == BITSIFT_OK)
        status = save(payload, file, flags);
    return bs_end(&access, status);
}

bitsift_status bitsift_derive_file(const bitsift_set *set, const char *path, uint32_t flags,
                                   bitsift_exporter *exporter, const char *const *sources,
                                   size_t source_count) {
    struct bs_payload payload = {set, exporter, {sources, source_count}};
    struct bs_file *file;
    BS_TRY(bs_file_new(&set->allocator, path, true, &file));
    bitsift_status status = (exporter ? save : save_under_lock)(payload, file, flags);
    bs_file_free(&set->allocator, file);
    return status;
}

static bitsift_status replace(bitsift_set *writer, struct bs_payload payload) {
    if (!writer->file)
        return BITSIFT_ERROR_UNSUPPORTED;
    if (writer->is_read_only)
        return BITSIFT_ERROR_READ_ONLY;
    if (writer->file->writer != getpid())
        return BITSIFT_ERROR_FORKED;
    struct bs_access access;
    bitsift_status status = bs_begin_scan(payload.set, &access);
    if (status == BITSIFT_OK)
        status = bs_publish(payload, writer->file, 0);
    return bs_end(&access, status);
}

bitsift_status bitsift_replace_file(bitsift_set *writer, const bitsift_set *set,
                                    const char *const *sources, size_t source_count) {
    bitsift_status status =
        replace(writer, (struct bs_payload){set, NULL, {sources, source_count}});
    bitsift_free(writer);
    return status;
}

bitsift_status bitsift_save_file(const bitsift_set *set, const char *path, uint32_t flags) {
    return bitsift_derive_file(set, path, flags, NULL, NULL, 0);
}

bitsift_status bitsift_export_file(const bitsift_set *set, const char *path, uint32_t flags,
                                   bitsift_exporter *exporter) {
    return exporter ? bitsift_derive_file(set, path, flags, exporter, NULL, 0)
                    : BITSIFT_ERROR_ARGUMENT;
}

bitsift_status bitsift_copy_permissions(const char *source, int fd) {
    return bs_io_status(bs_io_copy_permissions(-1, fd, (struct bs_sources){&source, 1}));
}
