/* A relay lets several threads add to one set at once, with the result of adding in order.
 *
 * The structure divides the memory that takes new keys into parts. A thread sorts its batch's keys
 * by part, keeping their order, and then visits the parts one after another. Each visit is a leg.
 * Batches get tickets, and take each leg in the order of those. So every cache line sees its keys
 * in input order, while as many threads as there are legs can be at work.
 *
 * Where a key has several cache lines, the batch goes round once for each, through other parts.
 *
 * Sorting costs a tenth of a run, and gains nothing while there are about as many rounds as
 * threads. So each round is one part until more batches than that have been under way at once.
 *
 * The set must not grow while batches are under way. So a batch first reserves room for all its
 * keys. If there may not be enough, it waits for the others to finish, and is then added alone. */
#include "pages/dense.h"
#include "set/texts.h"

#include <sched.h>
#include <string.h>
#include <time.h>

enum {
    /* With this many, no leg has more than a few hundredths of a run's work. */
    WANTED_LEGS = 16,
    MOST_LEGS = WANTED_LEGS + BS_MAX_ROUNDS,
    /* A leg takes microseconds, which is less than waking a thread does. */
    YIELDS_BEFORE_SLEEP = 1000,
    SLEEP_NANOSECONDS = 50000,
};

struct leg {
    atomic_uint_fast64_t next_ticket;
    char apart[BS_CACHE_LINE_BYTES]; /* keeps the next leg out of this one's cache line */
};

/* A batch's keys in the order of their parts. It is kept for later batches. */
struct sorting {
    struct sorting *next_spare;
    size_t capacity;
    uint32_t *places; /* of each key of the batch, among the sorted ones */
    uint8_t *parts, *is_settled, *answers;
    bitsift_hash hashes[];
};

struct bitsift_relay {
    bitsift_set *set;
    struct leg legs[MOST_LEGS], last_leg;
    atomic_size_t next_huge_page; /* that no batch has had the system provide */

    pthread_mutex_t lock; /* of what follows, and of the structure's first and last calls */
    pthread_cond_t emptied;
    uint64_t tickets, batches_under_way, keys_under_way;
    bool is_split; /* into several parts a round; it changes only while no batch is under way */
    struct sorting *spares;
    struct bs_fork_watch fork_watch;
};

/* A batch that is under way. */
struct runner {
    bitsift_relay *relay;
    uint64_t ticket;
    struct bs_relayed batch;
    struct sorting *sorting;
    bool has_settled_keys;
    struct bs_filling *filling; /* unless NULL, gets the set's just after this batch */
};

/* ---- A relay's life ---- */

static void init_locks(bitsift_relay *relay) {
    pthread_mutex_init(&relay->lock, NULL);
    pthread_cond_init(&relay->emptied, NULL);
}

static void mend_after_fork(void *owner) {
    bitsift_relay *relay = owner;
    if (relay->keys_under_way || relay->set->is_changing)
        bs_abandon_after_fork(relay->set);
    relay->batches_under_way = relay->keys_under_way = 0;
    relay->spares = NULL; /* another thread may have been changing the list */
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
    while (relay->spares) {
        struct sorting *spare = relay->spares;
        relay->spares = spare->next_spare;
        bs_release(&relay->set->allocator, spare);
    }
    pthread_mutex_destroy(&relay->lock);
    pthread_cond_destroy(&relay->emptied);
    bs_release(&relay->set->allocator, relay);
}

/* ---- Letting a batch in ---- */

static struct sorting *new_sorting(const bitsift_allocator *allocator, size_t capacity) {
    size_t key_bytes = sizeof(bitsift_hash) + sizeof(uint32_t) + 3;
    struct sorting *sorting = bs_allocate(allocator, sizeof *sorting + capacity * key_bytes);
    if (!sorting)
        return NULL;
    sorting->capacity = capacity;
    sorting->places = (uint32_t *)(sorting->hashes + capacity);
    sorting->parts = (uint8_t *)(sorting->places + capacity);
    sorting->is_settled = sorting->parts + capacity;
    sorting->answers = sorting->is_settled + capacity;
    return sorting;
}

static struct sorting *take_sorting(bitsift_relay *relay, size_t count) {
    struct sorting *spare = relay->spares;
    if (spare)
        relay->spares = spare->next_spare;
    if (spare && spare->capacity >= count)
        return spare;
    bs_release(&relay->set->allocator, spare);
    return new_sorting(&relay->set->allocator, count + count / 8);
}

static bool may_overlap(struct runner *runner) {
    const bitsift_set *set = runner->relay->set;
    size_t count = runner->batch.count;
    if (!bs_is_plain(set) || !bs_may_change_plainly(set) || count > UINT32_MAX)
        return false;
    uint64_t room = set->structure->plain->begin_batch(set->contents, &runner->batch);
    return room >= runner->relay->keys_under_way + count;
}

/* Says whether the batch has got a ticket. If not, it has waited for all the others. */
static bool admit(struct runner *runner) {
    bitsift_relay *relay = runner->relay;
    pthread_mutex_lock(&relay->lock);
    bool overlaps = may_overlap(runner);
    bool must_split =
        overlaps && !relay->is_split && relay->batches_under_way > runner->batch.rounds;
    if (overlaps && !must_split)
        runner->sorting = take_sorting(relay, runner->batch.count);
    if (runner->sorting) {
        runner->ticket = relay->tickets++;
        relay->batches_under_way++;
        relay->keys_under_way += runner->batch.count;
    }
    while (!runner->sorting && relay->keys_under_way)
        pthread_cond_wait(&relay->emptied, &relay->lock);
    if (must_split)
        relay->is_split = true;
    pthread_mutex_unlock(&relay->lock);
    return runner->sorting != NULL;
}

/* Growth or a split may change the number of legs, so tickets are counted afresh after each lone
 * batch. */
static void restart_tickets(bitsift_relay *relay) {
    relay->tickets = 0;
    relay->next_huge_page = 0;
    relay->last_leg.next_ticket = 0;
    for (size_t i = 0; i < MOST_LEGS; i++)
        atomic_store_explicit(&relay->legs[i].next_ticket, 0, memory_order_relaxed);
}

/* The system clears new memory at its first use. That is a tenth of a run, and all of it would fall
 * in the first batch's legs. So the batches share it, if they are about to touch most pages. They
 * ask for one byte of each, which without huge pages costs only a small one. */
static void share_first_touches(const struct runner *runner) {
    const struct bs_dense *memory = runner->batch.memory;
    atomic_size_t *next = &runner->relay->next_huge_page;
    size_t pages = memory->region.bytes / BS_HUGE_PAGE_BYTES;
    if (runner->batch.count < pages || *next >= pages)
        return;
    for (size_t page = (*next)++; page < pages; page = (*next)++)
        bs_provide_pages((char *)memory->words + page * BS_HUGE_PAGE_BYTES, 1);
}

/* ---- The legs ---- */

static void enter(struct leg *leg, uint64_t ticket) {
    int yields = 0;
    while (atomic_load_explicit(&leg->next_ticket, memory_order_acquire) != ticket) {
        if (yields < YIELDS_BEFORE_SLEEP) {
            yields++;
            sched_yield();
        } else {
            nanosleep(&(struct timespec){.tv_nsec = SLEEP_NANOSECONDS}, NULL);
        }
    }
}

static void leave(struct leg *leg, uint64_t ticket) {
    atomic_store_explicit(&leg->next_ticket, ticket + 1, memory_order_release);
}

/* Gives where each part's keys end. Settled keys go after the last part. */
static void sort_by_part(const struct runner *runner, unsigned part_count,
                         uint32_t ends[WANTED_LEGS + 1]) {
    const size_t count = runner->batch.count;
    const bitsift_hash *hashes = runner->batch.hashes;
    struct sorting *sorting = runner->sorting;
    uint8_t *parts = sorting->parts;
    const uint8_t *is_settled = sorting->is_settled;
    if (runner->has_settled_keys)
        for (size_t i = 0; i < count; i++)
            parts[i] = is_settled[i] ? (uint8_t)part_count : parts[i];
    uint32_t sizes[WANTED_LEGS + 1] = {0}, *places = sorting->places;
    for (size_t i = 0; i < count; i++)
        places[i] = sizes[parts[i]]++;
    uint32_t starts[WANTED_LEGS + 1], total = 0;
    for (unsigned part = 0; part <= part_count; part++) {
        starts[part] = total;
        total += sizes[part];
        ends[part] = total;
    }
    for (size_t i = 0; i < count; i++) {
        uint32_t place = places[i] + starts[parts[i]];
        places[i] = place;
        sorting->hashes[place] = hashes[i];
    }
}

/* The same for a round of one part, which needs no counters in memory. Settled keys all get the
 * batch's last place. If there are any, no other key has it. */
static uint32_t leave_out_settled(const struct runner *runner) {
    const uint32_t count = (uint32_t)runner->batch.count;
    const bitsift_hash *hashes = runner->batch.hashes;
    struct sorting *sorting = runner->sorting;
    const uint8_t *is_settled = sorting->is_settled;
    uint32_t *places = sorting->places, kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t last_if_settled = (count - 1 - kept) * is_settled[i];
        places[i] = kept + last_if_settled;
        sorting->hashes[kept] = hashes[i];
        kept += !is_settled[i];
    }
    return kept;
}

static void run_leg(const struct runner *runner, unsigned number, bitsift_hash *hashes,
                    size_t count, uint8_t *answers) {
    const bitsift_set *set = runner->relay->set;
    struct leg *leg = &runner->relay->legs[number];
    enter(leg, runner->ticket);
    set->structure->plain->add_to_part(set->contents, &runner->batch, hashes, count, answers);
    leave(leg, runner->ticket);
}

static void run_unsorted_round(const struct runner *runner) {
    const size_t count = runner->batch.count;
    uint8_t *found = runner->sorting->answers, *answers = runner->batch.answers;
    run_leg(runner, runner->batch.round, runner->batch.hashes, count, found);
    for (size_t i = 0; i < count; i++)
        answers[i] |= found[i];
}

static void run_sorted_round(const struct runner *runner, unsigned part_count) {
    const bitsift_set *set = runner->relay->set;
    const size_t count = runner->batch.count;
    struct sorting *sorting = runner->sorting;
    uint32_t ends[WANTED_LEGS + 1], start = 0;
    if (part_count > 1) {
        set->structure->plain->route(set->contents, &runner->batch, part_count, sorting->parts);
        sort_by_part(runner, part_count, ends);
    } else {
        ends[0] = leave_out_settled(runner);
    }
    for (unsigned part = 0; part < part_count; part++) {
        run_leg(runner, runner->batch.round * part_count + part, sorting->hashes + start,
                ends[part] - start, sorting->answers + start);
        start = ends[part];
    }
    const uint8_t *found = sorting->answers;
    const uint32_t *places = sorting->places;
    uint8_t *answers = runner->batch.answers;
    memset(sorting->answers + start, 0, count - start);
    for (size_t i = 0; i < count; i++)
        answers[i] |= found[places[i]];
}

static void run_rounds(struct runner *runner) {
    struct bs_relayed *batch = &runner->batch;
    unsigned part_count =
        runner->relay->is_split ? (unsigned)bs_divide_up(WANTED_LEGS, batch->rounds) : 1;
    for (batch->round = 0; batch->round < batch->rounds; batch->round++) {
        if (part_count == 1 && !runner->has_settled_keys)
            run_unsorted_round(runner);
        else
            run_sorted_round(runner, part_count);
    }
}

/* The batches behind this one have changed the set already, so a failure cannot be undone. */
static bitsift_status finish(struct runner *runner) {
    bitsift_relay *relay = runner->relay;
    bitsift_set *set = relay->set;
    enter(&relay->last_leg, runner->ticket);
    pthread_mutex_lock(&relay->lock);
    bitsift_status status = set->fault;
    if (status == BITSIFT_OK)
        status = set->structure->plain->end_batch(set->contents, &runner->batch);
    if (status < 0)
        bs_give_fault(set, status);
    else if (runner->filling)
        *runner->filling = bs_filling_of(set);
    runner->sorting->next_spare = relay->spares;
    relay->spares = runner->sorting;
    leave(&relay->last_leg, runner->ticket);
    relay->batches_under_way--;
    relay->keys_under_way -= runner->batch.count;
    if (relay->keys_under_way == 0)
        pthread_cond_signal(&relay->emptied);
    pthread_mutex_unlock(&relay->lock);
    return status;
}

/* BITSIFT_YES once the batch is added. BITSIFT_NO if it has to go alone, which it now may. */
static bitsift_status run_with_others(bitsift_relay *relay, struct bs_relayed batch,
                                      struct bs_filling *filling, void (*hand_over)(void *context),
                                      void *context) {
    bitsift_set *set = relay->set;
    struct runner runner = {.relay = relay, .batch = batch, .filling = filling};
    if (!admit(&runner)) {
        restart_tickets(relay);
        return BITSIFT_NO;
    }
    hand_over(context);
    share_first_touches(&runner);
    memset(batch.answers, 0, batch.count);
    runner.has_settled_keys =
        set->structure->plain->screen(set->contents, &runner.batch, runner.sorting->is_settled);
    run_rounds(&runner);
    BS_TRY(finish(&runner));
    return BITSIFT_YES;
}

static bitsift_status relay_batch(bitsift_relay *relay, struct bs_relayed batch, size_t *done,
                                  void (*hand_over)(void *context), void *context) {
    bitsift_status status =
        batch.count ? run_with_others(relay, batch, NULL, hand_over, context) : BITSIFT_NO;
    if (status == BITSIFT_NO)
        return bs_add_keys(relay->set, (struct bs_keys){BS_HASH_ITEMS, batch.hashes, batch.count},
                           batch.only_new, batch.answers, done);
    if (done)
        *done = status < 0 ? 0 : batch.count;
    return status < 0 ? status : BITSIFT_OK;
}

bitsift_status bitsift_relay_add(bitsift_relay *relay, bitsift_hash *hashes, size_t count,
                                 uint8_t *is_new, size_t *done, void (*hand_over)(void *context),
                                 void *context) {
    struct bs_relayed batch = {.hashes = hashes, .count = count, .answers = is_new};
    return relay_batch(relay, batch, done, hand_over, context);
}

bitsift_status bitsift_relay_add_if_new(bitsift_relay *relay, bitsift_hash *hashes, size_t count,
                                        uint8_t *is_new, size_t *done,
                                        void (*hand_over)(void *context), void *context) {
    struct bs_relayed batch = {
        .hashes = hashes, .count = count, .answers = is_new, .only_new = true};
    return relay_batch(relay, batch, done, hand_over, context);
}

/* Only a table overwrites its hashes, and texts are never in one. */
bitsift_status bitsift_relay_add_features(bitsift_relay *relay, bitsift_text_range texts,
                                          uint8_t *is_new, size_t *done,
                                          void (*hand_over)(void *context), void *context) {
    struct bs_feature_range range = bs_features_in(texts);
    struct bs_relayed batch = {
        .hashes = range.hashes, .count = range.count, .answers = range.is_absent};
    *done = 0;
    struct bs_filling filling;
    bitsift_status status = run_with_others(relay, batch, &filling, hand_over, context);
    BS_TRY(status);
    if (status == BITSIFT_NO)
        return bitsift_add_features(relay->set, texts, is_new, done);
    bs_judge_texts(texts, filling, is_new);
    *done = texts.end - texts.first;
    return BITSIFT_OK;
}
