/* The start of the lists goes through a sieve, and new keys are taken to go on at the pace that
 * they had at its end. While that pace is low and still falling, twice as much is read. */
#include "input/distinct.h"

#include "bitsift_sieve.h"
#include "common/memory.h"
#include "common/threads.h"
#include "input/tasting.h"

enum {
    /* A set for fewer is too small to be worth a look. */
    LEAST_KEYS = 200000,
    /* The shares of the keys that are read at first, and at most. */
    FIRST_SHARE = 128,
    LAST_SHARE = 8,
    MOST_FIRST_KEYS = 500000,
};

struct counting {
    struct tasting tasting;
    size_t used;   /* of its records */
    uint64_t keys; /* so far */
    bitsift_sieve *sieve;
    bitsift_sieve_batch *batch;
    struct buffer answers;
};

static bool read_records(struct counting *counting) {
    counting->used = 0;
    return taste_more(&counting->tasting);
}

static bool sieve_keys(struct counting *counting, size_t count) {
    const bitsift_info as_text = BITSIFT_INFO_INIT;
    bitsift_sieve *sieve = counting->sieve;
    const bitsift_key *keys = counting->tasting.records.keys + counting->used;
    counting->used += count;
    counting->keys += count;
    reserve(&counting->answers, count);
    if (bitsift_sieve_is_full(sieve) && bitsift_sieve_grow(sieve, 0, run_tasks, &(unsigned){1}) < 0)
        return false;
    return bitsift_sieve_hash(sieve, &as_text, keys, count, &counting->batch, &count) ==
               BITSIFT_OK &&
           bitsift_sieve_add(sieve, 0, counting->batch, (uint8_t *)counting->answers.bytes) ==
               BITSIFT_OK;
}

/* False if it could not get so far. */
static bool read_up_to(struct counting *counting, uint64_t keys) {
    while (counting->keys < keys) {
        size_t count =
            smaller(counting->tasting.records.key_count - counting->used, keys - counting->keys);
        if (!(count ? sieve_keys(counting, count) : read_records(counting)))
            return false;
    }
    return true;
}

/* A guess that is too low costs a stage, and so time. So only a clear saving is taken, and half of
 * it is given back. */
static uint64_t extrapolate(struct counting *counting, uint64_t all_keys) {
    uint64_t guess = 2 * all_keys, first = smaller(all_keys / FIRST_SHARE, MOST_FIRST_KEYS);
    if (!read_up_to(counting, first))
        return all_keys;
    for (uint64_t keys = first; keys < first * (FIRST_SHARE / LAST_SHARE); keys *= 2) {
        uint64_t before = bitsift_sieve_count(counting->sieve), last_guess = guess;
        if (!read_up_to(counting, 2 * keys))
            return all_keys;
        uint64_t now = bitsift_sieve_count(counting->sieve);
        guess = now + (now - before) * (all_keys / keys);
        if (guess > all_keys / 2 || guess <= 2 * now || guess > last_guess / 8 * 7)
            break;
    }
    return smaller(2 * guess, all_keys);
}

static void free_counting(void *context) {
    struct counting *counting = context;
    bitsift_sieve_batch_free(counting->batch);
    bitsift_sieve_free(counting->sieve);
    release(counting);
}

uint64_t estimate_distinct_keys(const struct lists *lists, uint64_t all_keys) {
    struct counting *counting = hold(allocate_zeroed(sizeof *counting), free_counting);
    bitsift_sieve_options options = {
        .parts = 1, .max_bytes = UINT64_MAX, .bits = BITSIFT_SIEVE_BITS};
    if (all_keys < LEAST_KEYS || bitsift_sieve_create(options, &counting->sieve) < 0)
        return all_keys;
    begin_tasting(&counting->tasting, lists);
    uint64_t guess = extrapolate(counting, all_keys);
    end_tasting(&counting->tasting);
    release(counting->answers.bytes);
    let_go(counting);
    return guess;
}
