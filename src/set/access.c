/* A set's locks, and the shortcuts that are open while it needs none. */
#include "set/set.h"

#include "base/status.h"

#include <errno.h>

/* Only a child of fork reads the mark, and sees this thread as a signal handler would. */
static void mark_changing(bitsift_set *set, bool is_changing) {
    atomic_signal_fence(memory_order_seq_cst);
    atomic_store_explicit(&set->is_changing, is_changing, memory_order_relaxed);
    atomic_signal_fence(memory_order_seq_cst);
}

void bs_init_locks(bitsift_set *set) {
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
#ifdef __GLIBC__
    /* By default a steady stream of lookups would keep every adder out. */
    pthread_rwlockattr_setkind_np(&attributes, PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP);
#endif
    pthread_rwlock_init(&set->lock, &attributes);
    pthread_rwlockattr_destroy(&attributes);
    pthread_mutex_init(&set->paging_lock, NULL);
}

bitsift_status bs_begin_read(const bitsift_set *shared, struct bs_access *access) {
    bitsift_set *set = (bitsift_set *)shared; /* locks and loaded pages are not its value */
    if (set->is_thread_safe)
        pthread_rwlock_rdlock(&set->lock);
    *access = (struct bs_access){.set = set, .is_paging = set->is_paging};
    if (access->is_paging) {
        pthread_mutex_lock(&set->paging_lock);
        mark_changing(set, true);
    }
    return set->fault;
}

bitsift_status bs_begin_write(bitsift_set *set, struct bs_access *access) {
    if (set->is_thread_safe)
        pthread_rwlock_wrlock(&set->lock);
    *access = (struct bs_access){.set = set, .is_exclusive = true};
    mark_changing(set, true);
    return set->is_read_only ? BITSIFT_ERROR_READ_ONLY : set->fault;
}

bitsift_status bs_begin_scan(const bitsift_set *set, struct bs_access *access) {
    BS_TRY(bs_begin_read(set, access));
    return bs_filter_load(&access->set->filter);
}

static enum bs_source open_shortcut(bitsift_set *set) {
    struct bs_stage *stage = set->filter.stages;
    bitsift_key_kind kind = set->options.keys;
    if (set->filter.stage_count != 1 || (kind != BITSIFT_KEYS_TEXT && kind != BITSIFT_KEYS_INT))
        return BS_FROM_HASHES;
    set->shortcut = (struct bs_shortcut){stage->bits.words, bs_grid_of(stage->shape.geometry),
                                         set->options.seed, &stage->count};
    set->one_key =
        set->kernel->one_key[bs_min(stage->shape.geometry.segments, BS_ONE_KEY_VARIANTS) - 1];
    set->shortcut_capacity = set->is_read_only || stage->bits.unchanged ? 0 : stage->shape.capacity;
    return kind == BITSIFT_KEYS_INT ? BS_FROM_INTS : BS_FROM_BYTES;
}

static void review(bitsift_set *set) {
    bool is_loaded = bs_filter_is_loaded(&set->filter);
    bool is_plain = is_loaded && set->options.structure == BITSIFT_BLOCKED && !set->fault &&
                    !set->allowlist.count && !set->is_thread_safe &&
                    !bs_filter_has_two_seeds(&set->filter);
    atomic_store_explicit(&set->shortcut_source, is_plain ? open_shortcut(set) : BS_FROM_HASHES,
                          memory_order_release);
    atomic_store_explicit(&set->is_paging, !is_loaded, memory_order_release);
    atomic_store_explicit(&set->is_plain, is_plain, memory_order_release);
}

bitsift_status bs_end(const struct bs_access *access, bitsift_status status) {
    bitsift_set *set = access->set;
    /* Once one lookup has loaded the last page, others may be using the shortcut. */
    if (access->is_exclusive || (access->is_paging && set->is_paging))
        review(set);
    if (access->is_exclusive || access->is_paging)
        mark_changing(set, false);
    if (access->is_paging)
        pthread_mutex_unlock(&set->paging_lock);
    if (set->is_thread_safe)
        pthread_rwlock_unlock(&set->lock);
    return status;
}

/* The contents are left allocated, as their pointers cannot be trusted. */
void bs_abandon_after_fork(bitsift_set *set) {
    set->filter = (struct bs_filter){.options = &set->options};
    set->allowlist = (struct bs_allowlist){.allocator = &set->allocator};
    set->bitmap = NULL;
    set->fault = BITSIFT_ERROR_FORKED;
    mark_changing(set, false);
    review(set);
}

static void mend_after_fork(void *owner) {
    bitsift_set *set = owner;
    bs_init_locks(set);
    if (set->is_changing)
        bs_abandon_after_fork(set);
}

bitsift_status bs_set_finish(bitsift_status status, bitsift_set **set) {
    if (status < 0) {
        int cause = errno;
        bitsift_free(*set);
        *set = NULL;
        errno = cause;
        return status;
    }
    review(*set);
    /* Other sets take no lock, and a server that forks may have millions of them. */
    if ((*set)->is_thread_safe || (*set)->file)
        bs_watch_forks(&(*set)->fork_watch, mend_after_fork, *set);
    return status;
}
