/* The handle behind every public call, and who may use it when. */
#ifndef BS_SET_H
#define BS_SET_H

#include "base/fork.h"
#include "bloom/allowlist.h"
#include "bloom/filter.h"

#include <pthread.h>
#include <stdatomic.h>

struct bs_file;

struct bitsift_set {
    /* A plain set with one stage has a shortcut for keys from one source. */
    struct bs_shortcut shortcut;
    struct bs_one_key_calls one_key;
    _Atomic enum bs_source shortcut_source; /* BS_FROM_HASHES if there is none */
    uint64_t shortcut_capacity;             /* 0 if adds must go the long way */
    /* Blocked, loaded, sound, of one seed, with no lock or allowlist: a key goes straight in. */
    atomic_bool is_plain;
    bool is_read_only, is_thread_safe;
    const struct bs_kernel *kernel;
    struct bs_filter filter;
    bitsift_options options; /* with the capacity and rate filled in */
    bitsift_allocator allocator;
    bitsift_bitmap *bitmap; /* in place of the filter */
    struct bs_allowlist allowlist;

    bitsift_status fault; /* of a failed refresh, or of a fork in the middle of a change */
    bool is_reshaped;     /* since the last commit, in a way that appending cannot express */
    struct bs_file *file;
    void (*close_file)(bitsift_set *set);

    pthread_rwlock_t lock; /* only if thread-safe */
    /* Lookups load pages, so until all are loaded they take turns in any set. */
    atomic_bool is_paging;
    pthread_mutex_t paging_lock;
    atomic_bool is_changing; /* under either lock */
    struct bs_fork_watch fork_watch;
};

static inline bool bs_is_plain(const bitsift_set *set) {
    return atomic_load_explicit(&set->is_plain, memory_order_acquire);
}

static inline bool bs_has_shortcut(const bitsift_set *set, enum bs_source source) {
    return atomic_load_explicit(&set->shortcut_source, memory_order_acquire) == source;
}

/* A handle with no contents yet, from options that bs_read_options has checked. */
bitsift_status bs_set_new(const bitsift_options *options, bitsift_set **set);
/* Takes all that a file stores of the options, and makes the bitmap if they call for one. */
bitsift_status bs_set_adopt_options(bitsift_set *set, const bitsift_options *options);
void bs_set_empty(bitsift_set *set);
/* Ends the making of a set: frees it on failure. Returns `status`. */
bitsift_status bs_set_finish(bitsift_status status, bitsift_set **set);

void bs_init_locks(bitsift_set *set);
/* For a child of fork, whose copy of the set is halfway through a change. */
void bs_abandon_after_fork(bitsift_set *set);

struct bs_access {
    bitsift_set *set;
    bool is_exclusive, is_paging;
};

/* Each must be followed by bs_end, even if it fails. */
bitsift_status bs_begin_read(const bitsift_set *set, struct bs_access *access);
bitsift_status bs_begin_write(bitsift_set *set, struct bs_access *access);
/* As bs_begin_read, and loads every page. */
bitsift_status bs_begin_scan(const bitsift_set *set, struct bs_access *access);
/* Returns `status`, and leaves errno alone. */
bitsift_status bs_end(const struct bs_access *access, bitsift_status status);

/* For callers that already have access. */
bitsift_status bs_edit_allowlist(bitsift_set *set, bitsift_key key, bool insert);
bitsift_status bs_look_up(const bitsift_set *set, struct bs_keys keys, uint8_t *found);

#endif
