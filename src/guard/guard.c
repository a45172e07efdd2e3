/* The life of a guard and of what it shares, and what a fork leaves of them. */
#include "guard/guard.h"

#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

uint64_t bs_guard_clock(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec;
}

/* If another thread held the lock, it may have been changing the journal or the set. */
static void mend_shared_after_fork(void *owner) {
    struct bs_guarded *shared = owner;
    shared->is_copy = !shared->follows_file;
    if (pthread_mutex_trylock(&shared->lock) == 0) {
        pthread_mutex_unlock(&shared->lock);
        return;
    }
    pthread_mutex_init(&shared->lock, NULL);
    bs_journal_init(&shared->journal, &shared->allocator);
    if (shared->tie.changer)
        bs_abandon_after_fork(shared->set);
}

static void mend_guard_after_fork(void *owner) {
    bitsift_guard *guard = owner;
    if (guard->is_busy)
        guard->misses = bs_no_misses(&guard->shared->allocator, guard->misses.most);
    guard->is_busy = false;
}

static void release_shared(struct bs_guard_tie *tie) {
    struct bs_guarded *shared = (struct bs_guarded *)tie;
    bitsift_allocator allocator = shared->allocator;
    bs_unwatch_forks(&shared->fork_watch);
    bs_journal_release(&shared->journal);
    munmap(shared->family, sizeof *shared->family);
    pthread_mutex_destroy(&shared->lock);
    bs_release(&allocator, shared);
}

void bs_tie_to_set(struct bs_guarded *shared, bitsift_set *set) {
    struct bs_access access;
    bs_begin_write(set, &access);
    shared->set = set;
    set->guards = &shared->tie;
    bs_end(&access, BITSIFT_OK);
}

static bitsift_status make_shared(bitsift_set *set) {
    struct bs_guarded *shared = bs_allocate(&set->allocator, sizeof *shared);
    if (!shared)
        return BITSIFT_ERROR_MEMORY;
    shared->family = mmap(NULL, sizeof *shared->family, PROT_READ | PROT_WRITE,
                          MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared->family == MAP_FAILED) {
        bs_release(&set->allocator, shared);
        return BITSIFT_ERROR_MEMORY;
    }
    shared->tie.release = release_shared;
    shared->allocator = set->allocator;
    shared->follows_file = set->file && set->is_read_only;
    shared->is_copy = !shared->follows_file && set->maker != getpid();
    pthread_mutex_init(&shared->lock, NULL);
    bs_journal_init(&shared->journal, &shared->allocator);
    bs_tie_to_set(shared, set);
    bs_watch_forks(&shared->fork_watch, mend_shared_after_fork, shared);
    return BITSIFT_OK;
}

bitsift_status bitsift_guard_create(bitsift_set *set, size_t max_misses, bitsift_guard **made) {
    *made = NULL;
    if (max_misses < 2 || max_misses / 2 > BITSIFT_MAX_ALLOWED_KEYS)
        return BITSIFT_ERROR_ARGUMENT;
    if (bs_has_ability(set, BITSIFT_FORGETS) || bs_compares_texts(&set->options))
        return BITSIFT_ERROR_UNSUPPORTED;
    if (!set->guards)
        BS_TRY(make_shared(set));
    struct bs_guarded *shared = (struct bs_guarded *)set->guards;
    bitsift_guard *guard = bs_allocate(&shared->allocator, sizeof *guard);
    *made = guard;
    if (!guard)
        return BITSIFT_ERROR_MEMORY;
    guard->shared = shared;
    guard->misses = bs_no_misses(&shared->allocator, max_misses);
    bs_watch_forks(&guard->fork_watch, mend_guard_after_fork, guard);
    bitsift_guard_doubt(guard, NULL); /* which notes whether the file has been rebuilt */
    return BITSIFT_OK;
}

void bitsift_guard_free(bitsift_guard *guard) {
    if (!guard)
        return;
    bs_unwatch_forks(&guard->fork_watch);
    bs_forget_misses(&guard->misses);
    bs_release(&guard->shared->allocator, guard);
}

static void forget(bitsift_guard *guard) {
    guard->known_changes = bs_count_changes(guard->shared);
    guard->forgettings++;
    bs_forget_misses(&guard->misses);
}

void bs_notice_changes(bitsift_guard *guard) {
    if (guard->known_changes != bs_count_changes(guard->shared))
        forget(guard);
}

void bitsift_guard_forget(bitsift_guard *guard) {
    bs_lock_guard(guard);
    forget(guard);
    bs_unlock_guard(guard);
}

void bs_count_addition(struct bs_guarded *shared) {
    /* In this order, a fork in between leaves a copy that takes itself for outdated. */
    shared->family->additions++;
    shared->additions++;
}

bitsift_guard_counts bitsift_guard_describe(bitsift_guard *guard) {
    bs_lock_guard(guard);
    bitsift_guard_counts counts = guard->counts;
    bs_unlock_guard(guard);
    return counts;
}
