/* Batches follow each other through the sieve's parts. Each takes its turn at every part in input
 * order, so the answers are those of one thread. */
#include "backends/sieve/sieve.h"

#include "backends/set_options.h"
#include "backends/status.h"
#include "bitsift_sieve.h"
#include "common/memory.h"
#include "common/threads.h"

#include <errno.h>

#define WAYS_TO_USE_LESS                                                                           \
    "--exact puts what does not fit on disk, and -p 1e-6 or -p 1% takes less memory but drops "    \
    "some lines"

/* How far a run had come at some time. */
struct headway {
    uint64_t keys, bytes_read;
};

struct sieve {
    struct target target;
    bitsift_sieve *sieve;
    unsigned parts, threads, bits;
    struct turns *turns; /* one for each part */
    uint64_t next_ticket;
    atomic_uint_fast64_t first_failed_ticket;
    uint64_t given_keys, input_bytes; /* each 0 if it is not known */
    uint64_t bytes_read;              /* up to the end of the last batch */
    struct headway at_last_growth;
};

/* The library replaces a batch when it needs a larger one. */
static void free_own(void *own) {
    bitsift_sieve_batch_free(*(bitsift_sieve_batch **)own);
    release(own);
}

static void fail_for_memory(struct failure *failure, const void *line) {
    fail_at(failure, line, "out of memory, so the run stops at this line; %s", WAYS_TO_USE_LESS);
    failure->system_error = ENOMEM;
}

static void hash(struct target *target, const struct records *records, struct hashes *hashes) {
    if (!hashes->own)
        hashes->own = hold(allocate_zeroed(sizeof(bitsift_sieve_batch *)), free_own);
    bitsift_status status =
        bitsift_sieve_hash(((struct sieve *)target)->sieve, &target->info, records->keys,
                           records->key_count, hashes->own, &hashes->count);
    if (status == BITSIFT_ERROR_MEMORY)
        fail_for_memory(&hashes->failure, place_of_key(records, hashes->count));
    else if (status < 0)
        fail_at_key(&hashes->failure, records, hashes->count, status, &target->info, NULL);
}

/* What -n says, or else what comes of new keys going on at their pace since the last growth. */
static uint64_t expect_keys(const struct sieve *sieve, struct headway now) {
    struct headway before = sieve->at_last_growth;
    if (sieve->given_keys >= now.keys)
        return sieve->given_keys;
    /* An -n that has been passed was probably only a little too low. */
    if (sieve->input_bytes < now.bytes_read || now.bytes_read == before.bytes_read)
        return 2 * sieve->given_keys;
    double pace = (double)(now.keys - before.keys) / (double)(now.bytes_read - before.bytes_read);
    return now.keys + (uint64_t)(pace * (double)(sieve->input_bytes - now.bytes_read));
}

/* The other threads have to wait meanwhile, so as many share the work. */
static bitsift_status grow(struct sieve *sieve) {
    await_earlier_turns(&sieve->turns[sieve->parts - 1], sieve->next_ticket);
    struct headway now = {bitsift_sieve_count(sieve->sieve), sieve->bytes_read};
    uint64_t expected_keys = expect_keys(sieve, now);
    sieve->at_last_growth = now;
    return bitsift_sieve_grow(sieve->sieve, expected_keys, run_tasks, &sieve->threads);
}

/* False if memory has run out. The batches before the first that fails are still answered. */
static bool add_batch(struct sieve *sieve, const struct question *question, uint8_t *is_new) {
    if (bitsift_sieve_is_full(sieve->sieve) && grow(sieve) < 0)
        return false;
    sieve->bytes_read = question->chunk->bytes_read;
    uint64_t ticket = sieve->next_ticket++;
    if (question->turn)
        give_up_turn(question->turn);
    for (unsigned part = 0; part < sieve->parts; part++) {
        struct turn turn = take_turn(&sieve->turns[part], ticket);
        if (ticket < sieve->first_failed_ticket &&
            bitsift_sieve_add(sieve->sieve, part, *(bitsift_sieve_batch **)question->own, is_new) <
                0)
            sieve->first_failed_ticket = ticket;
        give_up_turn(&turn);
    }
    return ticket < sieve->first_failed_ticket;
}

/* With --limit a batch is asked in pieces. Nothing outlasts the run, so the first answers them all.
 */
static void add_if_new(struct target *target, enum verb verb, const struct question *question,
                       struct answers *answers) {
    (void)verb;
    struct sieve *sieve = (struct sieve *)target;
    if (answers->count > 0 || add_batch(sieve, question, answers->values))
        answers->count = question->count;
    else
        fail_for_memory(&answers->failure, question->records->spans[0].data);
}

static void summarise(struct target *target) {
    const struct sieve *sieve = (struct sieve *)target;
    double risk = bitsift_sieve_risk(bitsift_sieve_count(sieve->sieve), sieve->bits);
    say("a sieve of %s bytes; the chance that it dropped even one distinct line is at most %s",
        count_phrase(bitsift_sieve_bytes(sieve->sieve)).text, rate_phrase(risk).text);
}

static void free_sieve(void *sieve) {
    bitsift_sieve_free(sieve);
}

static const struct answerer sieve_answerer = {
    .summarise = summarise,
    .hash = hash,
    .answer = add_if_new,
};

bool wants_sieve(const struct job *job) {
    const option_mask others = OPTION(STATE) | OPTION(EXACT) | OPTION(BITMAP) | OPTION(WINDOW) |
                               OPTION(WINDOW_KEYS) | OPTION(ERROR_RATE) | OPTION(MEMORY) |
                               OPTION(NO_GROW) | OPTION(LAYOUT) | OPTION(BITS) | OPTION(SEED) |
                               TEXT_OPTIONS | OPTION(OVERLAP);
    return !(job->given & others);
}

struct target *open_sieve(const struct job *job, const struct lists *lists, unsigned bits) {
    /* Once the sieve has taken the memory, any allocation may be the first to fail. */
    explain_lack_of_memory("out of memory; " WAYS_TO_USE_LESS);
    struct sieve *sieve = resize(NULL, sizeof *sieve);
    *sieve =
        (struct sieve){.target = {.answerer = &sieve_answerer, .info = describe_keys(&job->set)},
                       .parts = 1,
                       .threads = job->threads,
                       .bits = bits,
                       .first_failed_ticket = UINT64_MAX,
                       .given_keys = job->set.capacity,
                       .input_bytes = lists->bytes};
    while (sieve->parts < smaller(sieve->threads, BITSIFT_MOST_SIEVE_PARTS))
        sieve->parts *= 2;
    sieve->turns = allocate_pages(sieve->parts * sizeof *sieve->turns); /* which aligns them */
    for (unsigned part = 0; part < sieve->parts; part++)
        sieve->turns[part] = (struct turns)TURNS_INIT;
    /* The rest of the memory is for the batches, and for the machine's other work. */
    bitsift_sieve_options options = {
        .parts = sieve->parts, .max_bytes = bitsift_usable_memory() / 8 * 7, .bits = bits};
    require_success(bitsift_sieve_create(options, &sieve->sieve), "cannot start");
    hold(sieve->sieve, free_sieve);
    return &sieve->target;
}
