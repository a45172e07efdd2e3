#include "set/set.h"

#include "base/status.h"

#include <errno.h>

bitsift_status bs_begin_read(const bitsift_set *shared, struct bs_access *access) {
    bitsift_set *set = (bitsift_set *)shared; /* locks and loaded pages are not its value */
    if (set->is_thread_safe)
        pthread_rwlock_rdlock(&set->lock);
    *access = (struct bs_access){.set = set, .is_paging = set->is_paging};
    if (access->is_paging)
        pthread_mutex_lock(&set->paging_lock);
    return set->fault;
}

bitsift_status bs_begin_write(bitsift_set *set, struct bs_access *access) {
    if (set->is_thread_safe)
        pthread_rwlock_wrlock(&set->lock);
    *access = (struct bs_access){.set = set, .is_exclusive = true};
    return set->is_read_only ? BITSIFT_ERROR_READ_ONLY : BITSIFT_OK;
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
                    !set->allowlist.count && !set->is_thread_safe;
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
    if (access->is_paging)
        pthread_mutex_unlock(&set->paging_lock);
    if (set->is_thread_safe)
        pthread_rwlock_unlock(&set->lock);
    return status;
}

bitsift_status bs_set_finish(bitsift_status status, bitsift_set **set) {
    if (status < 0) {
        int cause = errno;
        bitsift_free(*set);
        *set = NULL;
        errno = cause;
    } else {
        review(*set);
    }
    return status;
}
