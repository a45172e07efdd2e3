/* A set's life, and what can be told of it. */
#include "set/set.h"

#include "set/texts.h"
#include "structures/options.h"

#include <errno.h>
#include <unistd.h>

bitsift_status bs_set_new(const bitsift_options *options, bitsift_set **made) {
    bitsift_set *set = bs_allocate(options->allocator, sizeof *set);
    *made = set;
    if (!set)
        return BITSIFT_ERROR_MEMORY;
    set->allocator = *options->allocator;
    set->allowlist.allocator = set->notes.allocator = &set->allocator;
    set->kernel = bs_kernel();
    set->is_thread_safe = options->flags & BITSIFT_THREAD_SAFE;
    set->time = BS_NO_TIME;
    set->maker = getpid();
    set->options = *options;
    bs_set_adopt_options(set, options);
    bs_init_locks(set);
    return BITSIFT_OK;
}

void bs_set_adopt_options(bitsift_set *set, const bitsift_options *options) {
    bitsift_options of_handle = set->options;
    set->options = *options;
    set->options.flags = (of_handle.flags & BS_HANDLE_FLAGS) | (options->flags & BS_SAVED_FLAGS);
    set->options.imitated_version = of_handle.imitated_version;
    set->options.overlap = of_handle.overlap;
    set->options.allocator = &set->allocator;
    set->comparison = (struct bs_comparison){0};
    set->structure = bs_find_structure(options->structure);
}

bool bs_set_adopt_comparison(bitsift_set *set, const struct bs_comparison *comparison) {
    bitsift_options options = set->options;
    options.flags |= comparison->flags & BS_COMPARISON_FLAGS;
    options.similarity = comparison->similarity;
    options.ngram = comparison->ngram;
    if (bs_compares_texts(&set->options) || set->allowlist.count ||
        !bs_is_sound_comparison(comparison, &options))
        return false;
    set->options = options;
    set->comparison = *comparison;
    return true;
}

void bs_set_empty(bitsift_set *set) {
    if (set->contents)
        set->structure->release(set->contents);
    set->contents = NULL;
    bs_allowlist_clear(&set->allowlist);
    bs_notes_clear(&set->notes);
}

bitsift_status bs_set_finish(bitsift_status status, bitsift_set **set) {
    if (status < 0) {
        int cause = errno;
        bitsift_free(*set);
        *set = NULL;
        errno = cause;
    } else {
        bs_open_access(*set);
    }
    return status;
}

bitsift_status bitsift_create(const bitsift_options *given, bitsift_set **made) {
    bitsift_options options;
    *made = NULL;
    BS_TRY(bs_read_new_options(given, &options));
    struct bs_comparison comparison = bs_begin_comparison(&options);
    BS_TRY(bs_set_new(&options, made));
    bitsift_set *set = *made;
    bitsift_status status = set->structure->create(&set->options, &set->contents);
    bs_finish_comparison(&comparison, &set->options);
    set->comparison = comparison;
    return bs_set_finish(status, made);
}

void bitsift_free(bitsift_set *set) {
    if (!set)
        return;
    bitsift_allocator allocator = set->allocator;
    bs_unwatch_forks(&set->fork_watch);
    bs_set_empty(set);
    if (set->guards)
        set->guards->release(set->guards);
    if (set->file)
        set->close_file(set);
    pthread_rwlock_destroy(&set->lock);
    pthread_mutex_destroy(&set->paging_lock);
    bs_release(&allocator, set);
}

static bitsift_status fill_copy(const bitsift_set *set, bitsift_set *copy) {
    BS_TRY(set->structure->copy(set->contents, &copy->options, &copy->contents));
    copy->comparison = set->comparison;
    copy->time = set->time;
    bs_pass_time_on(copy);
    BS_TRY(bs_notes_copy(&set->notes, &copy->notes));
    return bs_allowlist_copy(&set->allowlist, &copy->allowlist);
}

bitsift_status bitsift_copy(const bitsift_set *set, bitsift_set **copy) {
    struct bs_access access;
    *copy = NULL;
    bitsift_status status = bs_begin_scan(set, &access);
    if (status == BITSIFT_OK)
        status = bs_set_new(&set->options, copy);
    if (status == BITSIFT_OK)
        status = bs_set_finish(fill_copy(set, *copy), copy);
    return bs_end(&access, status);
}

bitsift_status bitsift_clear(bitsift_set *set) {
    struct bs_access access;
    bitsift_status status = bs_begin_write(set, &access);
    if (status == BITSIFT_OK)
        status = set->structure->clear(set->contents);
    if (status == BITSIFT_OK) {
        bs_allowlist_clear(&set->allowlist);
        bs_notes_clear(&set->notes);
    }
    return bs_end(&access, status);
}

bitsift_status bitsift_imitate(bitsift_set *set, uint64_t format_version) {
    if (!bs_can_imitate(format_version))
        return BITSIFT_ERROR_ARGUMENT;
    struct bs_access access;
    bitsift_status status = bs_begin_write(set, &access);
    if (status == BITSIFT_OK)
        set->options.imitated_version = format_version;
    return bs_end(&access, status);
}

bitsift_bitmap *bitsift_bitmap_of(bitsift_set *set) {
    return set->structure == &bs_bitmap_structure ? set->contents : NULL;
}

void bitsift_describe(const bitsift_set *set, bitsift_info *callers) {
    struct bs_access access;
    bs_begin_read(set, &access);
    bitsift_info info = bs_describe_options(&set->options);
    if (set->contents)
        set->structure->describe(set->contents, &info);
    info.allowed = set->allowlist.count;
    struct bs_comparison comparison = bs_comparison_of(set);
    if (bs_compares_texts(&set->options))
        bs_describe_texts(&comparison, &info);
    bs_end(&access, BITSIFT_OK);
    bs_write_info(&info, callers);
}

bitsift_status bitsift_measure(const bitsift_set *set, double *fill, double *error_rate) {
    struct bs_access access;
    bitsift_status status = bs_begin_scan(set, &access);
    if (status == BITSIFT_OK)
        set->structure->measure(set->contents, fill, error_rate);
    if (status == BITSIFT_OK && bs_compares_texts(&set->options))
        *error_rate = bs_rate_of_texts(&set->comparison, *error_rate);
    return bs_end(&access, status);
}
