/* A relay lets several threads add to one set at once, with the result of adding in order.
 *
 * The structure divides a batch's way into legs, each of which touches its own part of the memory.
 * A leg has a lock. A batch takes the next leg's lock before it lets go of the last one's, so no
 * batch overtakes another, and every leg sees the batches in order.
 *
 * The set must not grow while batches are under way. So a batch first reserves room for all its
 * keys. If there may not be enough, it waits for the others to finish, and is then added alone. */
#include "set/set.h"

#include <sched.h>
#include <string.h>

/* A leg takes some tens of microseconds, about as long as waking a thread does. */
enum { YIELDS_BEFORE_SLEEP = 1000 };

struct leg {
    pthread_mutex_t lock;
    char apart[BS_CACHE_LINE_BYTES]; /* keeps the next leg's lock out of this one's cache line */
};

struct bitsift_relay {
    bitsift_set *set;
    struct leg legs[BS_MAX_LEGS];

    pthread_mutex_t counting; /* also guards the structure's `room` and `count_batch` */
    pthread_cond_t emptied;
    uint64_t keys_under_way;
    struct bs_fork_watch fork_watch;
};

static void init_locks(bitsift_relay *relay) {
    for (size_t i = 0; i < BS_MAX_LEGS; i++)
        pthread_mutex_init(&relay->legs[i].lock, NULL);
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
    bitsift_relay *relay = bs_allocate(&set->allocator, sizeof *relay);
    *made = relay;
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
    for (size_t i = 0; i < BS_MAX_LEGS; i++)
        pthread_mutex_destroy(&relay->legs[i].lock);
    pthread_mutex_destroy(&relay->counting);
    pthread_cond_destroy(&relay->emptied);
    bs_release(&relay->set->allocator, relay);
}

static void enter(struct leg *leg) {
    for (int i = 0; i < YIELDS_BEFORE_SLEEP; i++) {
        if (pthread_mutex_trylock(&leg->lock) == 0)
            return;
        sched_yield();
    }
    pthread_mutex_lock(&leg->lock);
}

/* Says whether the keys fit even if all those under way are new. If not, waits those out. */
static bool reserve_room(bitsift_relay *relay, size_t count) {
    const bitsift_set *set = relay->set;
    pthread_mutex_lock(&relay->counting);
    bool fits = bs_is_plain(set) && !set->is_read_only &&
                set->structure->plain->room(set->contents) >= relay->keys_under_way + count;
    if (fits)
        relay->keys_under_way += count;
    while (!fits && relay->keys_under_way)
        pthread_cond_wait(&relay->emptied, &relay->counting);
    pthread_mutex_unlock(&relay->counting);
    return fits;
}

/* The caller has entered the first leg. */
static void run_legs(bitsift_relay *relay, struct bs_relayed *batch) {
    const bitsift_set *set = relay->set;
    unsigned legs = set->structure->plain->leg_count(set->contents);
    for (unsigned leg = 0; leg < legs; leg++) {
        set->structure->plain->run_leg(set->contents, leg, batch);
        if (leg + 1 < legs)
            enter(&relay->legs[leg + 1]);
        pthread_mutex_unlock(&relay->legs[leg].lock);
    }
}

static void finish(bitsift_relay *relay, const struct bs_relayed *batch) {
    bitsift_set *set = relay->set;
    uint64_t new_keys = 0;
    for (size_t i = 0; i < batch->count; i++)
        new_keys += batch->is_new[i];
    pthread_mutex_lock(&relay->counting);
    set->structure->plain->count_batch(set->contents, batch, new_keys);
    relay->keys_under_way -= batch->count;
    if (relay->keys_under_way == 0)
        pthread_cond_signal(&relay->emptied);
    pthread_mutex_unlock(&relay->counting);
}

bitsift_status bitsift_relay_add(bitsift_relay *relay, bitsift_hash *hashes, size_t count,
                                 uint8_t *is_new, size_t *done, void (*hand_over)(void *context),
                                 void *context) {
    if (count == 0 || !reserve_room(relay, count))
        return bitsift_add_hash_batch(relay->set, hashes, count, is_new, done);
    enter(&relay->legs[0]);
    hand_over(context);
    memset(is_new, 0, count);
    struct bs_relayed batch = {.hashes = hashes, .count = count, .is_new = is_new};
    run_legs(relay, &batch);
    finish(relay, &batch);
    if (done)
        *done = count;
    return BITSIFT_OK;
}
