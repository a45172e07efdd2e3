/* A set is the handle behind every public call. It wraps the contents of one structure with what
 * all structures share: options, locks, the allowlist, notes and a file. */
#ifndef BS_SET_H
#define BS_SET_H

#include "allowlist/allowlist.h"
#include "base/fork.h"
#include "base/notes.h"
#include "structures/hasher.h"

#include <pthread.h>
#include <stdatomic.h>

struct bs_file;

/* What a set knows of its guards. src/guard has the rest. */
struct bs_guard_tie {
    void (*release)(struct bs_guard_tie *tie);
    _Atomic pthread_t changer;       /* the thread on which a guard is changing the set, or 0 */
    _Atomic uint64_t direct_changes; /* those that went past the guards */
};

struct bitsift_set {
    /* access.c keeps these three up to date. The stage comes first, so that a call for one key
     * passes the set on as it came. */
    struct bs_lone_stage lone_stage;
    struct {
        _Atomic __typeof__(((struct bs_one_key_calls *)0)->add_int) add_int, has_int;
        _Atomic __typeof__(((struct bs_one_key_calls *)0)->add_bytes) add_bytes, has_bytes;
    } one_key;
    atomic_bool is_plain; /* it may use its structure's bs_plain_calls */

    bool is_read_only, is_thread_safe;
    struct bs_guard_tie *guards; /* NULL until it gets its first */
    const struct bs_structure *structure;
    void *contents; /* NULL while the set is being made, and after most faults */
    const struct bs_kernel *kernel;
    bitsift_options options; /* with the structure's capacity and rate, and the handle's overlap */
    struct bs_comparison comparison;
    _Atomic uint64_t short_texts;
    bitsift_allocator allocator;
    struct bs_allowlist allowlist;
    struct bs_notes notes;
    _Atomic uint64_t time; /* as last told, for contents that are made later; or BS_NO_TIME */

    bitsift_status fault; /* of a failed refresh or relay, or of a fork in the middle of a change */
    struct bs_file *file;
    void (*close_file)(bitsift_set *set);

    pthread_rwlock_t lock; /* only if thread-safe */
    atomic_bool is_paging; /* some pages are still in the file */
    pthread_mutex_t paging_lock;
    atomic_bool is_changing; /* under either lock */
    struct bs_fork_watch fork_watch;
    pid_t maker; /* in any other process, the set is a copy that a fork made */
};

/* ---- set.c: making a set ---- */

/* A handle with no contents yet, from options that bs_read_options has checked. */
bitsift_status bs_set_new(const bitsift_options *options, bitsift_set **set);
/* For a set with no contents: takes those of the options that a file stores. */
void bs_set_adopt_options(bitsift_set *set, const bitsift_options *options);
/* The same for a file's comparison, which follows. Says whether that makes sense. */
bool bs_set_adopt_comparison(bitsift_set *set, const struct bs_comparison *comparison);
/* Releases the contents, the allowlist and the notes. */
void bs_set_empty(bitsift_set *set);
/* Ends the making of a set, and frees it on failure. Returns `status`. */
bitsift_status bs_set_finish(bitsift_status status, bitsift_set **set);

/* NULL past the last. */
static inline struct bs_region *bs_region_of(const bitsift_set *set, size_t index) {
    bool has_regions = set->contents && set->structure->region;
    return has_regions ? set->structure->region(set->contents, index) : NULL;
}

static inline size_t bs_region_count(const bitsift_set *set) {
    size_t count = 0;
    while (bs_region_of(set, count))
        count++;
    return count;
}

/* NULL for a set that has regions, or no contents. */
static inline const struct bs_packing_calls *bs_packing_of(const bitsift_set *set) {
    return set->contents ? set->structure->packing : NULL;
}

static inline bool bs_has_ability(const bitsift_set *set, uint32_t ability) {
    return set->structure->abilities & ability;
}

static inline bool bs_has_two_seeds(const bitsift_set *set) {
    return set->structure->has_two_seeds && set->structure->has_two_seeds(set->contents);
}

static inline void bs_begin_hashing(const bitsift_set *set, struct bs_hasher *hasher) {
    bs_hasher_init(hasher, set->structure, &set->options, set->kernel);
}

/* A log of an earlier release has keys that are now refused for their flaws. */
static inline bitsift_key_use bs_use_in(const bitsift_set *set, bitsift_key_use use) {
    return set->options.imitated_version ? BITSIFT_TO_LOOK_UP : use;
}

/* ---- subdomains.c: entries for the subdomains of a name alone ---- */

/* Only then does a lookup try such entries, as each is one more chance of a false positive. */
bool bs_has_subdomain_entries(const bitsift_set *set);
/* For keys that are about to be added or allowed. `*first` gets the index of the key that is the
 * set's first such entry, or else their count. */
bitsift_status bs_note_subdomain_entries(bitsift_set *set, struct bs_keys keys, size_t *first);
/* For when that key was not taken after all. */
void bs_unnote_subdomain_entries(bitsift_set *set);
/* How many keys come before the first such entry. */
size_t bs_count_before_subdomains(const bitsift_set *set, struct bs_keys keys);

/* ---- access.c: who may use a set when ---- */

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

void bs_init_locks(bitsift_set *set);

/* For a set without a shortcut. Each takes the set's `lone_stage`, and does not look into it. */
extern const struct bs_one_key_calls bs_slow_calls;
/* For a set whose contents have just been made. */
void bs_open_access(bitsift_set *set);
/* For a set that can no longer be trusted. Every later call on it fails with this status. */
void bs_give_fault(bitsift_set *set, bitsift_status fault);
/* For a child of fork, whose copy of the set is halfway through a change. */
void bs_abandon_after_fork(bitsift_set *set);

/* Whether a change may do without bs_begin_write, which counts it for the guards. */
static inline bool bs_may_change_plainly(const bitsift_set *set) {
    return !set->is_read_only && !set->guards;
}

static inline bool bs_is_plain(const bitsift_set *set) {
    return atomic_load_explicit(&set->is_plain, memory_order_acquire);
}

/* ---- Batches of any type of item. These take the locks themselves. ---- */

/* Changes the set for a bundle's worth of keys. `*done` is 0 at the start. */
typedef bitsift_status bs_bundle_change(bitsift_set *set, struct bs_keys keys, uint8_t *answers,
                                        size_t *done);

/* Here `answers` and `done` may be NULL. */
bitsift_status bs_change_in_bundles(bitsift_set *set, struct bs_keys keys, bs_bundle_change *change,
                                    uint8_t *answers, size_t *done);
bitsift_status bs_add_keys(bitsift_set *set, struct bs_keys keys, bool only_new, uint8_t *is_new,
                           size_t *done);
bitsift_status bs_find_keys(const bitsift_set *set, struct bs_keys keys, uint8_t *found);

typedef bitsift_status bs_hashing(const bitsift_set *set, bitsift_key_use use, struct bs_keys keys,
                                  bitsift_hash *hashes, size_t *done);

/* Does work that needs only the set's options. `done` may be NULL. */
bitsift_status bs_with_hashing(const bitsift_set *set, bs_hashing *work, bitsift_key_use use,
                               struct bs_keys keys, bitsift_hash *hashes, size_t *done);

/* ---- For callers that already have access ---- */

bitsift_status bs_load_regions(const bitsift_set *set);
/* As bs_hash_keys, with a hasher of its own. */
bs_hashing bs_hash_for_set;
bitsift_status bs_look_up(const bitsift_set *set, struct bs_keys keys, uint8_t *found);
/* Passes the handle's time on to its contents. Says whether they have a window of time. */
bool bs_pass_time_on(const bitsift_set *set);

enum bs_allowlist_edit { BS_ALLOW, BS_ALLOW_EXCEPTION, BS_UNALLOW };

/* For BITSIFT_TO_LOOK_UP it takes any key that has a normal form, as a file may hold. */
bitsift_status bs_edit_allowlist(bitsift_set *set, bitsift_key key, enum bs_allowlist_edit edit,
                                 bitsift_key_use use);

#endif
