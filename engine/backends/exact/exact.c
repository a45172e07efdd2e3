/* Keys go into a key table, and their lines are printed at once, for as long as memory lasts. From
 * then on the table only recognises the keys that it has, and every batch joins the pass's backlog.
 * That is a log of chunks, whose other keys are dealt to partitions. When the input has ended, the
 * partitions are settled, and the pipeline takes the chunks again with their answers. */
#include "backends/exact/exact.h"

#include "backends/exact/chunk_log.h"
#include "backends/exact/parted_table.h"
#include "backends/set_options.h"
#include "common/memory.h"
#include "input/distinct.h"
#include "input/survey.h"

#include <stdlib.h>

enum {
    LEAST_MEMORY = 1000000,
    LEAST_KEY_BYTES = 8,
    LEAST_MAPPED_BYTES = 2 << 20,
    /* A thread's batch takes under 1 MB, but several times that if the lines are very short. */
    MEMORY_FOR_EACH_THREAD = 16 << 20,
    /* The rest of a list may be all repeats, so its start claims no more than some 600 MB. */
    MOST_EXPECTED_KEYS = 64000000,
};

struct exact {
    struct target target;
    struct hashing hashing;
    struct spill_folder folder;
    uint64_t memory;
    size_t part_count;
    struct parted_table *table;    /* NULL once the input has ended with a backlog */
    uint64_t table_bytes;          /* when it had */
    struct partitions *partitions; /* NULL until there is a backlog */
    struct chunk_log log;
    bool has_told_of_wait;
};

/* ---- The shares of memory. What these leave is for the batches. ---- */

static uint64_t share_of_tables(uint64_t memory) {
    return memory / 4 * 3;
}

static uint64_t share_of_buffers(uint64_t memory) {
    return memory / 8;
}

static uint64_t share_of_waiting_text(uint64_t memory) {
    return memory / 16;
}

/* ---- Answering ---- */

static void hash(struct target *target, const struct records *records, struct hashes *hashes) {
    const struct exact *exact = (const struct exact *)target;
    prepare_batch_keys(&target->info, &exact->hashing, exact->part_count, records, hashes);
}

/* With --limit a batch is asked in pieces. Nothing outlasts the run, so the first answers them all.
 */
static void add_if_new(struct target *target, enum verb verb, const struct question *question,
                       struct answers *answers) {
    (void)verb;
    const struct buffer *known = question->known_answers;
    if (answers->count == 0 && known->size)
        memcpy(answers->values, known->bytes, known->size);
    else if (answers->count == 0)
        add_batch(((struct exact *)target)->table, question->own, question->chunk->mapping,
                  question->turn, answers->values);
    answers->count = question->count;
}

/* ---- The backlog ---- */

static bool must_begin(void *context, const struct batch *batch) {
    struct exact *exact = context;
    if (batch->hashes.count == 0 || can_take(exact->table, batch->hashes.own))
        return false;
    exact->partitions =
        open_partitions(&exact->folder, 0, MOST_PARTITIONS, share_of_buffers(exact->memory));
    open_chunk_log(&exact->log, exact->partitions);
    return true;
}

static void prepare(void *context, struct batch *batch) {
    if (batch->hashes.count)
        find_batch(((const struct exact *)context)->table, batch->hashes.own,
                   batch->answers.values);
}

static void put(void *context, const struct batch *batch) {
    struct exact *exact = context;
    const struct batch_keys *keys = batch->hashes.own;
    if (!batch->chunk.is_pause) {
        log_chunk(&exact->log, &batch->chunk, keys ? keys->forms : NULL, batch->hashes.values,
                  batch->answers.values, batch->hashes.count);
    } else if (!exact->has_told_of_wait) {
        exact->has_told_of_wait = true;
        warning("the keys have outgrown %s of memory, so the rest is printed only when the input "
                "ends; raise -m, or leave out --exact",
                size_phrase(exact->memory).text);
    }
}

static bool settle(void *context) {
    struct exact *exact = context;
    exact->table_bytes = parted_table_bytes(exact->table);
    free_parted_table(exact->table);
    exact->table = NULL;
    /* No batch is under way now, so the partitions can have all the memory. */
    if (!settle_partitions(exact->partitions, &exact->hashing, exact->memory,
                           exact->target.most_threads))
        return false;
    begin_replay(&exact->log);
    return true;
}

static bool take(void *context, struct chunk *chunk, struct buffer *answers) {
    return replay_chunk(&((struct exact *)context)->log, chunk, answers);
}

static const struct backlog backlog = {
    .must_begin = must_begin, .prepare = prepare, .put = put, .settle = settle, .take = take};

/* ---- Its life ---- */

static void summarise(struct target *target) {
    struct exact *exact = (struct exact *)target;
    say("exact, with %s bytes of keys and their index in memory, and %s in temporary files",
        count_phrase(exact->table ? parted_table_bytes(exact->table) : exact->table_bytes).text,
        count_phrase(exact->folder.written_bytes).text);
}

static void close_exact(struct target *target) {
    struct exact *exact = (struct exact *)target;
    if (exact->partitions) {
        close_chunk_log(&exact->log);
        close_partitions(exact->partitions, target->most_threads);
    }
}

static const struct answerer exact_answerer = {
    .close = close_exact,
    .summarise = summarise,
    .hash = hash,
    .answer = add_if_new,
    .backlog = &backlog,
    /* A batch's text is needed again after its buckets have come into the cache. With room for
     * both, a run is a sixth faster. */
    .wants_small_chunks = true,
};

static void refuse(const struct job *job, option_mask options, const char *reason) {
    option_mask given = job->given & options;
    if (given)
        die("--exact cannot be used with %s, as %s", option_phrase(first_option(given)).text,
            reason);
}

void check_exact_options(const struct job *job) {
    refuse(job, OPTION(BITMAP), "a bitmap is exact already; use either one");
    refuse(job, OPTION(STATE) | OPTION(CHECKPOINT),
           "a saved filter does not keep its keys. For integers, --bitmap is exact and can be "
           "saved; for text, give all the files in one run");
    refuse(job, OPTION(WINDOW) | OPTION(WINDOW_KEYS) | OPTION(REFRESH),
           "only a filter can forget keys; leave --exact out, and lower -p to as little as 1e-15");
    refuse(job, TEXT_OPTIONS | OPTION(OVERLAP),
           "texts are compared by hashes of their words; leave --exact out, and lower -p to as "
           "little as 1e-17");
    refuse(job, OPTION(ERROR_RATE), "it makes no errors");
    refuse(job, OPTION(LAYOUT) | OPTION(BITS) | OPTION(HASHES) | OPTION(NO_GROW) | OPTION(OVERFILL),
           "that option shapes a filter, and a filter can drop a distinct line");
    if (GIVEN(job, MEMORY) && job->set.max_bytes < LEAST_MEMORY)
        die("--exact needs a --memory of at least %s", size_phrase(LEAST_MEMORY).text);
}

/* Files that are mapped whole count in full, as any of their pages may be needed at any time. */
static void make_table(struct exact *exact, const struct job *job, struct lists *lists) {
    lists->most_waiting_bytes = share_of_waiting_text(exact->memory);
    uint64_t mapped =
        present_caller()->allows_mapping && lists->bytes <= exact->memory / 3 ? lists->bytes : 0;
    lists->least_mapped_bytes = mapped ? LEAST_MAPPED_BYTES : 0;
    uint64_t lines = estimate_keys(lists), keys = job->set.capacity;
    keys = keys ? smaller(keys, exact->memory)
                : smaller(estimate_distinct_keys(lists, lines), MOST_EXPECTED_KEYS);
    /* Short lines are mostly repeats, so the distinct keys are longer than the mean. */
    uint64_t line_bytes = mapped ? 0 : larger(lists->bytes / larger(lines, 1), LEAST_KEY_BYTES);
    exact->part_count = parts_for(exact->target.most_threads);
    exact->table =
        make_parted_table(&exact->hashing, exact->part_count,
                          share_of_tables(exact->memory) - mapped, keys, line_bytes * keys);
}

struct target *open_exact(const struct job *job, struct lists *lists, uint64_t hash_mask) {
    struct exact *exact = allocate_zeroed(sizeof *exact);
    const char *usual_folder = getenv("TMPDIR");
    exact->folder.path = usual_folder && *usual_folder ? usual_folder : "/tmp";
    if (job->temporary_directory) {
        exact->folder.path = job->temporary_directory;
        check_spill_folder(&exact->folder);
    }
    exact->memory = GIVEN(job, MEMORY) ? job->set.max_bytes : bitsift_usable_memory() / 2;
    exact->hashing = (struct hashing){job->set.seed, hash_mask};
    uint64_t threads = smaller(job->threads, exact->memory / MEMORY_FOR_EACH_THREAD);
    exact->target = (struct target){.answerer = &exact_answerer,
                                    .info = describe_keys(&job->set),
                                    .most_threads = (unsigned)larger(threads, 1)};
    make_table(exact, job, lists);
    return &exact->target;
}
