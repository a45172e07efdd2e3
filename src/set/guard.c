/* The cache guard: a set that has every key of a database, and a bounded memory of the set's false
 * positives. Those are called misses here.
 *
 * No lock is held while the database is asked. So a key can be added between the query that finds
 * it missing and the moment when that miss is remembered, and would then be denied for good. To
 * prevent that, adds are counted by stripes of the hash. A miss is remembered only if the count of
 * its stripe has not changed since before the query. */
#include "set/set.h"

enum { STRIPES = 1024 };

struct bitsift_guard {
    bitsift_set *set;
    pthread_mutex_t lock;
    /* When the recent misses are full they become the older ones; a use makes a miss recent again.
     * Each is found by the hash of its normal form and holds the bytes as asked, since a database
     * may tell two spellings apart. */
    struct bs_allowlist recent, older;
    size_t max_misses;
    atomic_bool is_changing_set;
    uint64_t adds[STRIPES];
    bitsift_guard_counts counts;
    struct bs_fork_watch fork_watch;
};

/* If another thread held the lock, it may have been changing the set or the misses. */
static void mend_after_fork(void *owner) {
    bitsift_guard *guard = owner;
    if (pthread_mutex_trylock(&guard->lock) == 0) {
        pthread_mutex_unlock(&guard->lock);
        return;
    }
    pthread_mutex_init(&guard->lock, NULL);
    guard->recent = guard->older = (struct bs_allowlist){.allocator = &guard->set->allocator};
    if (guard->is_changing_set)
        bs_abandon_after_fork(guard->set);
}

bitsift_status bitsift_guard_create(bitsift_set *set, size_t max_misses, bitsift_guard **made) {
    *made = NULL;
    if (max_misses < 2 || max_misses / 2 > BITSIFT_MAX_ALLOWED_KEYS)
        return BITSIFT_ERROR_ARGUMENT;
    if (bs_has_ability(set, BITSIFT_FORGETS))
        return BITSIFT_ERROR_UNSUPPORTED;
    bitsift_guard *guard = bs_allocate(&set->allocator, sizeof *guard);
    *made = guard;
    if (!guard)
        return BITSIFT_ERROR_MEMORY;
    guard->set = set;
    guard->max_misses = max_misses;
    guard->recent.allocator = guard->older.allocator = &set->allocator;
    pthread_mutex_init(&guard->lock, NULL);
    bs_watch_forks(&guard->fork_watch, mend_after_fork, guard);
    return BITSIFT_OK;
}

void bitsift_guard_forget(bitsift_guard *guard) {
    pthread_mutex_lock(&guard->lock);
    bs_allowlist_clear(&guard->recent);
    bs_allowlist_clear(&guard->older);
    for (size_t i = 0; i < STRIPES; i++)
        guard->adds[i]++;
    pthread_mutex_unlock(&guard->lock);
}

void bitsift_guard_free(bitsift_guard *guard) {
    if (!guard)
        return;
    bs_unwatch_forks(&guard->fork_watch);
    bitsift_guard_forget(guard);
    pthread_mutex_destroy(&guard->lock);
    bs_release(&guard->set->allocator, guard);
}

static uint64_t *adds_near(bitsift_guard *guard, bitsift_hash hash) {
    return &guard->adds[bs_segment_word(hash, 1) % STRIPES];
}

/* Without memory the key is not remembered, which costs only another query. */
static void remember(bitsift_guard *guard, bitsift_hash hash, bitsift_key key) {
    if (guard->recent.count >= guard->max_misses / 2 ||
        guard->recent.key_bytes + key.size > BITSIFT_MAX_ALLOWED_BYTES) {
        struct bs_allowlist oldest = guard->older;
        bs_allowlist_clear(&oldest);
        guard->older = guard->recent;
        guard->recent = oldest;
    }
    bs_allowlist_insert(&guard->recent, hash, key, BS_FROM_USER);
}

static bitsift_status hash_key(const bitsift_guard *guard, bitsift_key key, bitsift_hash *hash) {
    return bs_with_hashing(guard->set, bs_hash_for_set, BITSIFT_TO_LOOK_UP,
                           (struct bs_keys){BS_BYTE_ITEMS, &key, 1}, hash, NULL);
}

/* BITSIFT_YES if the database has to be asked. */
static bitsift_status screen(bitsift_guard *guard, bitsift_key key, bitsift_hash *hash,
                             bool *may_remember) {
    bitsift_status status = bitsift_may_contain(guard->set, key.data, key.size);
    guard->counts.blocked += status == BITSIFT_NO;
    if (status != BITSIFT_YES)
        return status;
    /* A malformed name can be found by way of its parent. No add could clear its miss, so that is
     * never remembered. */
    status = hash_key(guard, key, hash);
    *may_remember = status == BITSIFT_OK;
    if (status < 0)
        return status == BITSIFT_ERROR_KEY ? BITSIFT_YES : status;
    if (bs_allowlist_remove(&guard->older, *hash, &key))
        remember(guard, *hash, key);
    else if (!bs_allowlist_has(&guard->recent, *hash, &key))
        return BITSIFT_YES;
    guard->counts.remembered++;
    return BITSIFT_NO;
}

bitsift_status bitsift_guard_begin(bitsift_guard *guard, const void *key, size_t size,
                                   bitsift_guard_ticket *ticket) {
    bitsift_hash hash = {0, 0};
    bool may_remember = false;
    pthread_mutex_lock(&guard->lock);
    bitsift_status status = screen(guard, (bitsift_key){key, size}, &hash, &may_remember);
    *ticket = (bitsift_guard_ticket){hash, *adds_near(guard, hash), may_remember};
    pthread_mutex_unlock(&guard->lock);
    return status;
}

void bitsift_guard_end(bitsift_guard *guard, const void *key, size_t size,
                       const bitsift_guard_ticket *ticket, bitsift_status result) {
    pthread_mutex_lock(&guard->lock);
    guard->counts.found += result == BITSIFT_YES;
    guard->counts.leaked += result == BITSIFT_NO;
    bool is_still_missing = result == BITSIFT_NO && *adds_near(guard, ticket->hash) == ticket->adds;
    if (is_still_missing && ticket->may_remember)
        remember(guard, ticket->hash, (bitsift_key){key, size});
    pthread_mutex_unlock(&guard->lock);
}

bitsift_status bitsift_guard_get(bitsift_guard *guard, const void *key, size_t size,
                                 bitsift_status (*load)(void *context, bitsift_key key),
                                 void *context) {
    bitsift_guard_ticket ticket;
    bitsift_status status = bitsift_guard_begin(guard, key, size, &ticket);
    if (status != BITSIFT_YES)
        return status;
    status = load(context, (bitsift_key){key, size});
    bitsift_guard_end(guard, key, size, &ticket, status);
    return status;
}

static bitsift_status add(bitsift_guard *guard, bitsift_key key) {
    bitsift_hash hash;
    BS_TRY(hash_key(guard, key, &hash));
    ++*adds_near(guard, hash);
    while (bs_allowlist_remove(&guard->recent, hash, NULL) ||
           bs_allowlist_remove(&guard->older, hash, NULL))
        continue; /* every spelling */
    return bitsift_add(guard->set, key.data, key.size);
}

static bitsift_status remove_key(bitsift_guard *guard, bitsift_key key) {
    return bitsift_remove(guard->set, key.data, key.size);
}

static bitsift_status change_set(bitsift_guard *guard, bitsift_key key,
                                 bitsift_status (*change)(bitsift_guard *guard, bitsift_key key)) {
    pthread_mutex_lock(&guard->lock);
    guard->is_changing_set = true;
    bitsift_status status = change(guard, key);
    guard->is_changing_set = false;
    pthread_mutex_unlock(&guard->lock);
    return status;
}

bitsift_status bitsift_guard_add(bitsift_guard *guard, const void *key, size_t size) {
    return change_set(guard, (bitsift_key){key, size}, add);
}

bitsift_status bitsift_guard_remove(bitsift_guard *guard, const void *key, size_t size) {
    return change_set(guard, (bitsift_key){key, size}, remove_key);
}

bitsift_guard_counts bitsift_guard_describe(bitsift_guard *guard) {
    pthread_mutex_lock(&guard->lock);
    bitsift_guard_counts counts = guard->counts;
    pthread_mutex_unlock(&guard->lock);
    return counts;
}
