/* A batch's way through a filter is a row of legs: the older stages, and then each segment of the
 * newest. It locks the next leg before it leaves the last, so no batch overtakes another. */
#include "set/set.h"

#include <sched.h>
#include <string.h>

/* A leg takes some tens of microseconds, about as long as waking a thread does. */
enum { YIELDS_BEFORE_SLEEP = 1000, SWEEP_KEYS = 4096 };

struct leg {
    pthread_mutex_t lock;
    char apart[BS_LINE_BYTES]; /* from the next one's cache line */
};

struct bitsift_relay {
    bitsift_set *set;
    struct leg older_stages, segments[BS_MAX_SEGMENTS];

    pthread_mutex_t counting; /* also guards the newest stage's count and changed pages */
    pthread_cond_t emptied;
    uint64_t keys_under_way;
    struct bs_fork_watch fork_watch;
};

static void init_locks(bitsift_relay *relay) {
    pthread_mutex_init(&relay->older_stages.lock, NULL);
    for (size_t i = 0; i < BS_MAX_SEGMENTS; i++)
        pthread_mutex_init(&relay->segments[i].lock, NULL);
    pthread_mutex_init(&relay->counting, NULL);
    pthread_cond_init(&relay->emptied, NULL);
}

static void mend_after_fork(void *owner) {
    bitsift_relay *relay = owner;
    if (relay->keys_under_way || relay->set->is_changing)
        bs_abandon_after_fork(relay->set);
    relay->keys_under_way = 0;
    init_locks(relay);
}

bitsift_status bitsift_relay_create(bitsift_set *set, bitsift_relay **made) {
    bitsift_relay *relay = *made = bs_allocate(&set->allocator, sizeof *relay);
    if (!relay)
        return BITSIFT_ERROR_MEMORY;
    relay->set = set;
    init_locks(relay);
    bs_watch_forks(&relay->fork_watch, mend_after_fork, relay);
    return BITSIFT_OK;
}

void bitsift_relay_free(bitsift_relay *relay) {
    if (!relay)
        return;
    bs_unwatch_forks(&relay->fork_watch);
    pthread_mutex_destroy(&relay->older_stages.lock);
    for (size_t i = 0; i < BS_MAX_SEGMENTS; i++)
        pthread_mutex_destroy(&relay->segments[i].lock);
    pthread_mutex_destroy(&relay->counting);
    pthread_cond_destroy(&relay->emptied);
    bs_release(&relay->set->allocator, relay);
}

static void enter(struct leg *leg) {
    for (int i = 0; i < YIELDS_BEFORE_SLEEP; i++, sched_yield())
        if (pthread_mutex_trylock(&leg->lock) == 0)
            return;
    pthread_mutex_lock(&leg->lock);
}

static struct bs_stage *newest(const bitsift_relay *relay) {
    return &relay->set->filter.stages[relay->set->filter.stage_count - 1];
}

/* Says whether the keys fit even if all those under way are new. If not, waits those out. */
static bool reserve_room(bitsift_relay *relay, size_t count) {
    pthread_mutex_lock(&relay->counting);
    bool fits = bs_is_plain(relay->set) && !relay->set->is_read_only &&
                bs_stage_room(newest(relay)) >= relay->keys_under_way + count;
    if (fits)
        relay->keys_under_way += count;
    while (!fits && relay->keys_under_way)
        pthread_cond_wait(&relay->emptied, &relay->counting);
    pthread_mutex_unlock(&relay->counting);
    return fits;
}

/* Overwrites each key that an older stage claims with the last one that none does, which is as good
 * as leaving it out: a repeat is never new, and its lines are in the cache. Returns the number of
 * claimed keys at the start, which have no such stand-in. */
static size_t blank_claimed(const bitsift_set *set, bitsift_hash *hashes, size_t count) {
    struct bs_filter older = set->filter;
    older.stage_count--;
    size_t leading = 0, stand_in = 0;
    for (size_t at = 0; at < count; at += BS_BLOCK_KEYS) {
        uint8_t claimed[BS_BLOCK_KEYS];
        size_t size = bs_min(count - at, BS_BLOCK_KEYS);
        struct bs_block block = {.kernel = set->kernel,
                                 .keys = {BS_FROM_HASHES, hashes + at, size}};
        bs_filter_test(&older, &block, claimed); /* cannot fail, as a plain set is loaded */
        while (leading >= at && leading < at + size && claimed[leading - at])
            leading++;
        for (size_t i = 0; i < size; i++) {
            stand_in = claimed[i] ? stand_in : at + i;
            hashes[at + i] = hashes[stand_in];
        }
    }
    return leading;
}

static void add_to_segment(const bitsift_relay *relay, unsigned segment, const bitsift_hash *hashes,
                           size_t count, uint8_t *is_new) {
    const struct bs_stage *stage = newest(relay);
    for (size_t at = 0; at < count; at += SWEEP_KEYS) {
        uint8_t absent[SWEEP_KEYS];
        size_t size = bs_min(count - at, SWEEP_KEYS);
        relay->set->kernel->add_keys(&(struct bs_sweep){.words = stage->bits.words,
                                                        .grid = bs_grid_of(stage->shape.geometry),
                                                        .first_segment = segment,
                                                        .segments = 1,
                                                        .keys = {BS_FROM_HASHES, hashes + at, size},
                                                        .answers = absent});
        for (size_t i = 0; i < size; i++)
            is_new[at + i] |= absent[i];
    }
}

static void finish(bitsift_relay *relay, const bitsift_hash *hashes, size_t count,
                   const uint8_t *is_new) {
    struct bs_stage *stage = newest(relay);
    uint64_t added = 0;
    for (size_t i = 0; i < count; i++)
        added += is_new[i];
    pthread_mutex_lock(&relay->counting);
    stage->count += added;
    if (stage->bits.unchanged)
        bs_stage_note_changes(stage, hashes, count, is_new);
    if ((relay->keys_under_way -= count) == 0)
        pthread_cond_signal(&relay->emptied);
    pthread_mutex_unlock(&relay->counting);
}

bitsift_status bitsift_relay_add(bitsift_relay *relay, bitsift_hash *hashes, size_t count,
                                 uint8_t *is_new, size_t *done, void (*hand_over)(void *context),
                                 void *context) {
    if (count == 0 || !reserve_room(relay, count))
        return bitsift_add_hash_batch(relay->set, hashes, count, is_new, done);
    bool has_grown = relay->set->filter.stage_count > 1;
    struct leg *leg = has_grown ? &relay->older_stages : relay->segments;
    enter(leg);
    hand_over(context);
    memset(is_new, 0, count);
    size_t first = has_grown ? blank_claimed(relay->set, hashes, count) : 0;
    for (unsigned segment = 0; segment < newest(relay)->shape.geometry.segments; segment++) {
        struct leg *next = &relay->segments[segment];
        if (next != leg) {
            enter(next);
            pthread_mutex_unlock(&leg->lock);
            leg = next;
        }
        add_to_segment(relay, segment, hashes + first, count - first, is_new + first);
    }
    pthread_mutex_unlock(&leg->lock);
    finish(relay, hashes, count, is_new);
    if (done)
        *done = count;
    return BITSIFT_OK;
}
