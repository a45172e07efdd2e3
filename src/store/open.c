/* Reading a set from its file: at first, and again as commits come. */
#include "store/file.h"

#include "base/status.h"
#include "structures/options.h"

#include <errno.h>

static uint64_t *map_words(struct bs_storage *storage, uint64_t offset, size_t size) {
    return bs_io_map(((struct bs_file *)storage)->fd, offset, size);
}

static void unmap_words(uint64_t *words, size_t size) {
    bs_io_unmap(words, size);
}

static void close_file(bitsift_set *set) {
    bs_file_free(&set->allocator, set->file);
}

static bitsift_status attach_file(bitsift_set *set, const char *path,
                                  const bitsift_options *options) {
    set->is_read_only = !(options->flags & (BITSIFT_WRITE | BITSIFT_CREATE));
    set->close_file = close_file;
    BS_TRY(bs_file_new(&set->allocator, path, !set->is_read_only, &set->file));
    set->file->log.max_bytes = options->max_bytes;
    if (options->flags & BITSIFT_SHARED) {
        set->file->storage.map = map_words;
        set->file->storage.unmap = unmap_words;
    }
    return BITSIFT_OK;
}

static bitsift_status catch_up(bitsift_set *set, struct bs_roots *roots) {
    struct bs_file *file = set->file;
    BS_TRY(bs_read_roots(&file->storage, roots));
    /* After the roots, since a writer lengthens the file before it updates them. */
    BS_TRY(bs_io_status(bs_io_facts(file->fd, &file->identity)));
    if (roots->latest.end > file->identity.size)
        return BITSIFT_ERROR_DAMAGED;
    file->best_root = roots->best_copy;
    return bs_decode(&file->log, roots->latest, set);
}

static bitsift_status read_afresh(bitsift_set *set, uint32_t flags, struct bs_roots *roots) {
    struct bs_file *file = set->file;
    bs_set_empty(set);
    bs_replace_fd(file, -1);
    file->log.position = BS_LOG_START;
    file->log.sections = 0;
    BS_TRY(bs_open_file(file->path, set->is_read_only ? BS_OPEN_READ : BS_OPEN_WRITE, flags,
                        &file->fd, &file->identity));
    return catch_up(set, roots);
}

static bitsift_status open_existing(const char *path, const bitsift_options *options,
                                    bitsift_set **set) {
    struct bs_roots roots;
    BS_TRY(bs_set_new(options, set));
    bitsift_status status = attach_file(*set, path, options);
    if (status == BITSIFT_OK)
        status = read_afresh(*set, options->flags, &roots);
    if (status == BITSIFT_OK && !(*set)->is_read_only)
        bs_mark_committed(*set);
    return bs_set_finish(status, set);
}

static bitsift_status open_new(const char *path, const bitsift_options *given,
                               const bitsift_options *options, bitsift_set **set) {
    BS_TRY(bitsift_create(given, set));
    bitsift_status status = attach_file(*set, path, options);
    if (status == BITSIFT_OK)
        status = bs_publish((struct bs_payload){.set = *set}, (*set)->file, options->flags);
    if (status == BITSIFT_OK)
        bs_mark_committed(*set);
    return bs_set_finish(status, set);
}

bitsift_status bitsift_open(const char *path, const bitsift_options *given, bitsift_set **set) {
    bitsift_options options;
    *set = NULL;
    BS_TRY(bs_read_options(given, &options));
    if (options.flags & BITSIFT_SHARED && options.flags & (BITSIFT_WRITE | BITSIFT_CREATE))
        return BITSIFT_ERROR_ARGUMENT;
    bitsift_status status;
    do {
        status = open_existing(path, &options, set);
        if (status == BITSIFT_ERROR_IO && errno == ENOENT && options.flags & BITSIFT_CREATE)
            status = open_new(path, given, &options, set);
    } while (status == BITSIFT_ERROR_EXISTS); /* another process made it first */
    return status;
}

void bitsift_lend_threads(bitsift_set *set, bitsift_task_runner *run_tasks, void *context) {
    if (!set->file)
        return;
    set->file->storage.run_tasks = run_tasks;
    set->file->storage.runner_context = context;
}

bitsift_status bitsift_read_all(const bitsift_set *set) {
    struct bs_access access;
    return bs_end(&access, bs_begin_scan(set, &access));
}

static bool is_still_named(const struct bs_file *file) {
    struct bs_file_facts named;
    return bs_io_facts_by_name(file->path, &named) == 0 && bs_same_file(&named, &file->identity) &&
           named.size >= file->log.position.end;
}

static bool is_current(const bitsift_set *set) {
    struct bs_file *file = set->file;
    struct bs_roots roots;
    return !set->fault && is_still_named(file) &&
           bs_read_roots(&file->storage, &roots) == BITSIFT_OK &&
           roots.latest.end == file->log.position.end &&
           roots.latest.checksum == file->log.position.checksum;
}

bitsift_status bitsift_refresh(bitsift_set *set) {
    if (!set->file || !set->is_read_only)
        return BITSIFT_NO;
    struct bs_access access;
    bs_begin_read(set, &access);
    bool has_changed = !is_current(set);
    bs_end(&access, BITSIFT_OK);
    if (!has_changed)
        return BITSIFT_NO;
    struct bs_roots roots;
    bs_begin_write(set, &access);
    /* New sections can also fail to follow because another program overwrote the file in place. */
    if (set->fault || !is_still_named(set->file) || catch_up(set, &roots) < 0)
        set->fault = read_afresh(set, 0, &roots);
    if (set->fault)
        bs_set_empty(set); /* it may hold half a section */
    bs_pass_time_on(set);
    return bs_end(&access, set->fault ? set->fault : BITSIFT_YES);
}

/* A commit lengthens the file or replaces it. The time shows another program's overwriting. */
bitsift_status bs_refresh_if_touched(bitsift_set *set) {
    struct bs_file *file = set->file;
    struct bs_file_facts named = {0};
    struct bs_access access;
    bool is_untouched =
        bs_begin_read(set, &access) == BITSIFT_OK && bs_io_facts_by_name(file->path, &named) == 0 &&
        bs_same_file(&named, &file->identity) && named.size == file->log.position.end &&
        named.change_time == file->refreshed_change_time;
    bs_end(&access, BITSIFT_OK);
    file->refreshed_change_time = named.change_time;
    return is_untouched ? BITSIFT_NO : bitsift_refresh(set);
}

bitsift_status bitsift_verify(const char *path) {
    bitsift_options options;
    bitsift_set *set;
    struct bs_roots roots;
    BS_TRY(bs_read_options(NULL, &options));
    BS_TRY(bs_set_new(&options, &set));
    bitsift_status status = attach_file(set, path, &options);
    if (status == BITSIFT_OK) {
        set->file->log.page_use = BS_CHECK_PAGES;
        status = read_afresh(set, 0, &roots);
    }
    /* A second look, since the first may have met a writer halfway through a root. */
    if (status == BITSIFT_OK && !roots.both_are_sound)
        status = bs_read_roots(&set->file->storage, &roots);
    if (status == BITSIFT_OK && !roots.both_are_sound)
        status = BITSIFT_ERROR_DAMAGED;
    status = bs_set_finish(status, &set);
    bitsift_free(set);
    return status;
}
