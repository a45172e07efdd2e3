/* The start of the lists goes through a sieve, and new keys are taken to go on at the pace that
 * they had at its end. While that pace is low and still falling, twice as much is read. */
#include "input/distinct.h"

#include "bitsift_sieve.h"
#include "common/memory.h"
#include "common/paths.h"
#include "common/threads.h"
#include "input/reader.h"

#include <unistd.h>

enum {
    /* A set for fewer is too small to be worth a look. */
    LEAST_KEYS = 200000,
    /* The shares of the keys that are read at first, and at most. */
    FIRST_SHARE = 128,
    LAST_SHARE = 8,
    MOST_FIRST_KEYS = 500000,
};

struct tasting {
    struct reader reader;
    struct chunk chunk;
    struct records records;
    size_t used;   /* of those */
    uint64_t keys; /* so far */
    bitsift_sieve *sieve;
    bitsift_sieve_batch *batch;
    struct buffer answers;
};

/* A fault in the text is left for the run itself to report. */
static bool read_records(struct tasting *tasting) {
    struct chunk *chunk = &tasting->chunk;
    if (has_failed(&tasting->records.failure) || !read_chunk(&tasting->reader, chunk, 0))
        return false;
    complete_chunk(chunk);
    if (has_failed(&chunk->failure))
        return false;
    find_records(&chunk->syntax, chunk->text, chunk->starts_list, &tasting->records);
    tasting->used = 0;
    return true;
}

static bool sieve_keys(struct tasting *tasting, size_t count) {
    const bitsift_info as_text = BITSIFT_INFO_INIT;
    bitsift_sieve *sieve = tasting->sieve;
    const bitsift_key *keys = tasting->records.keys + tasting->used;
    tasting->used += count;
    tasting->keys += count;
    reserve(&tasting->answers, count);
    if (bitsift_sieve_is_full(sieve) && bitsift_sieve_grow(sieve, 0, run_tasks, &(unsigned){1}) < 0)
        return false;
    return bitsift_sieve_hash(sieve, &as_text, keys, count, &tasting->batch, &count) ==
               BITSIFT_OK &&
           bitsift_sieve_add(sieve, 0, tasting->batch, (uint8_t *)tasting->answers.bytes) ==
               BITSIFT_OK;
}

/* False if it could not get so far. */
static bool read_up_to(struct tasting *tasting, uint64_t keys) {
    while (tasting->keys < keys) {
        size_t count = smaller(tasting->records.key_count - tasting->used, keys - tasting->keys);
        if (!(count ? sieve_keys(tasting, count) : read_records(tasting)))
            return false;
    }
    return true;
}

/* A guess that is too low costs a stage, and so time. So only a clear saving is taken, and half of
 * it is given back. */
static uint64_t extrapolate(struct tasting *tasting, uint64_t all_keys) {
    uint64_t guess = 2 * all_keys, first = smaller(all_keys / FIRST_SHARE, MOST_FIRST_KEYS);
    if (!read_up_to(tasting, first))
        return all_keys;
    for (uint64_t keys = first; keys < first * (FIRST_SHARE / LAST_SHARE); keys *= 2) {
        uint64_t before = bitsift_sieve_count(tasting->sieve), last_guess = guess;
        if (!read_up_to(tasting, 2 * keys))
            return all_keys;
        uint64_t now = bitsift_sieve_count(tasting->sieve);
        guess = now + (now - before) * (all_keys / keys);
        if (guess > all_keys / 2 || guess <= 2 * now || guess > last_guess / 8 * 7)
            break;
    }
    return smaller(2 * guess, all_keys);
}

static void free_tasting(void *context) {
    struct tasting *tasting = context;
    bitsift_sieve_batch_free(tasting->batch);
    bitsift_sieve_free(tasting->sieve);
    release(tasting);
}

uint64_t estimate_distinct_keys(const struct lists *lists, uint64_t all_keys) {
    struct tasting *tasting = hold(allocate_zeroed(sizeof *tasting), free_tasting);
    bitsift_sieve_options options = {
        .parts = 1, .max_bytes = UINT64_MAX, .bits = BITSIFT_SIEVE_BITS};
    if (all_keys < LEAST_KEYS || bitsift_sieve_create(options, &tasting->sieve) < 0)
        return all_keys;
    struct lists same = {.syntax = lists->syntax,
                         .count = lists->count,
                         .paths = lists->paths,
                         .seen_count = lists->seen_count};
    off_t input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR);
    struct stop stop;
    open_stop(&stop);
    open_reader(&tasting->reader, &same, chunk_sizes_for(1), 1, &stop);
    uint64_t guess = extrapolate(tasting, all_keys);
    close_reader(&tasting->reader);
    close_stop(&stop);
    for (size_t i = 0; i < lists->count; i++)
        if (is_standard_stream(lists->paths[i]))
            lseek(STDIN_FILENO, input_offset, SEEK_SET);
    free_chunk(&tasting->chunk);
    free_records(&tasting->records);
    release(tasting->answers.bytes);
    let_go(tasting);
    return guess;
}
