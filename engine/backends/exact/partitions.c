#include "backends/exact/partitions.h"

#include "common/memory.h"
#include "common/scope.h"
#include "common/threads.h"

enum {
    DISK_BLOCK_BYTES = 4096,
    /* Smaller writes cost more for each byte, and larger buffers leave the processor's cache. */
    GOOD_BUFFER_BYTES = 16 << 10,
    MOST_BUFFER_BYTES = 256 << 10,
    LEAST_PARTITIONS = 8,
    MOST_INNER_PARTITIONS = 32, /* each thread has its own, and each takes a file descriptor */
    KEYS_AT_ONCE = 1024,
    COPIES_OF_LONGEST_KEY = 8, /* that a thread's share of the memory must have room for */
};

static size_t buffer_size(uint64_t wanted) {
    return larger(smaller(wanted, MOST_BUFFER_BYTES) / DISK_BLOCK_BYTES, 1) * DISK_BLOCK_BYTES;
}

struct partitions *open_partitions(struct spill_folder *folder, unsigned depth, size_t most,
                                   uint64_t bytes_of_buffers) {
    size_t count = smaller(most, larger(bytes_of_buffers / GOOD_BUFFER_BYTES, LEAST_PARTITIONS));
    struct partitions *partitions =
        allocate_zeroed(sizeof *partitions + count * sizeof *partitions->each);
    *partitions =
        (struct partitions){folder, depth, count, buffer_size(bytes_of_buffers / count), 0};
    for (size_t i = 0; i < count; i++) {
        partitions->each[i].spill = new_spill(folder);
        begin_writing(&partitions->each[i].spill, partitions->buffer_bytes);
    }
    return partitions;
}

static void end_dealing(struct partitions *partitions) {
    for (size_t i = 0; i < partitions->count; i++) {
        end_writing(&partitions->each[i].spill);
        partitions->each[i].key_bytes = partitions->each[i].spill.size;
    }
}

void begin_answering(struct partitions *partitions, bool wants_keys) {
    for (size_t i = 0; i < partitions->count; i++) {
        struct partition *partition = &partitions->each[i];
        const struct spill *spill = &partition->spill;
        partition->answers =
            begin_reading(spill, partition->key_bytes, spill->size, DISK_BLOCK_BYTES);
        if (wants_keys)
            partition->keys =
                begin_reading(spill, 0, partition->key_bytes, partitions->buffer_bytes);
    }
}

static void close_partition(void *partitions, size_t index) {
    struct partition *partition = &((struct partitions *)partitions)->each[index];
    end_reading(&partition->keys);
    end_reading(&partition->answers);
    close_spill(&partition->spill);
}

/* The system takes a while to drop a large file from its cache. */
void close_partitions(struct partitions *partitions, unsigned threads) {
    run_tasks(&threads, close_partition, partitions, partitions->count);
    release(partitions);
}

/* ---- Settling ---- */

/* One thread's means, which it uses for one partition after another. */
struct worker {
    struct key_table *table;
    uint64_t bytes_of_buffers;
    struct hashed_keys group;
    bitsift_key keys[KEYS_AT_ONCE];
    bitsift_hash hashes[KEYS_AT_ONCE];
    uint32_t order[KEYS_AT_ONCE];
    uint8_t is_new[KEYS_AT_ONCE];
};

static bool read_group(struct worker *worker, struct spill_reader *reader) {
    size_t count = must_stop() ? 0 : read_keys(reader, worker->keys, KEYS_AT_ONCE);
    worker->group = (struct hashed_keys){worker->keys, worker->hashes, worker->order, count, 0};
    for (size_t i = 0; i < count; i++)
        worker->group.stored_bytes += stored_size(worker->keys[i]);
    hash_keys_exactly(worker->table->hashing, worker->keys, count, worker->hashes);
    return count > 0;
}

/* Takes the group that did not fit, and all after it. The full table still knows many repeats. */
static void deal_rest(struct worker *worker, struct spill_reader *reader, struct partitions *inner,
                      struct spill *routes) {
    begin_writing(routes, inner->buffer_bytes);
    do {
        find_new_keys(worker->table, &worker->group, worker->is_new);
        for (size_t i = 0; i < worker->group.count; i++)
            write_byte(routes, worker->is_new[i]
                                   ? deal_key(inner, worker->keys[i], worker->hashes[i])
                                   : ROUTE_OF_REPEAT);
    } while (read_group(worker, reader));
    end_writing(routes);
    end_dealing(inner);
}

static void collect_answers(struct partitions *inner, const struct spill *routes,
                            struct spill *answers) {
    struct spill_reader reader = begin_reading(routes, 0, routes->size, inner->buffer_bytes);
    begin_answering(inner, false);
    begin_writing(answers, inner->buffer_bytes);
    while (!is_at_end(&reader))
        write_byte(answers, next_answer(inner, read_byte(&reader)));
    end_writing(answers);
    end_reading(&reader);
}

/* Each depth answers at least one group itself, so this ends even if all hashes are equal. */
static void settle(struct worker *worker, const struct partitions *outer,
                   struct partition *partition) {
    size_t buffer_bytes = buffer_size(worker->bytes_of_buffers / 2);
    struct spill_reader reader =
        begin_reading(&partition->spill, 0, partition->key_bytes, buffer_bytes);
    uint64_t left = partition->key_count;
    expect_keys(worker->table, partition->key_count, partition->key_bytes);
    begin_writing(&partition->spill, outer->buffer_bytes);
    while (read_group(worker, &reader) &&
           make_room(worker->table, &worker->group, worker->table->count == 0)) {
        add_new_keys(worker->table, &worker->group, worker->is_new);
        write_bytes(&partition->spill, worker->is_new, worker->group.count);
        left -= worker->group.count;
    }
    end_writing(&partition->spill);
    if (worker->group.count == 0) {
        end_reading(&reader);
        return;
    }

    size_t wanted = smaller(2 + 2 * left / worker->table->count, MOST_INNER_PARTITIONS);
    struct partitions *inner =
        open_partitions(outer->folder, outer->depth + 1, wanted, worker->bytes_of_buffers / 2);
    struct spill routes = new_spill(outer->folder);
    deal_rest(worker, &reader, inner, &routes);
    end_reading(&reader);
    for (size_t i = 0; i < inner->count; i++)
        settle(worker, inner, &inner->each[i]);
    if (!must_stop())
        collect_answers(inner, &routes, &partition->spill);
    close_spill(&routes);
    close_partitions(inner, 1);
}

struct settling {
    struct partitions *partitions;
    const struct hashing *hashing;
    uint64_t budget; /* of each thread */
    atomic_size_t next;
};

static void settle_some(void *context) {
    struct settling *settling = context;
    struct partitions *partitions = settling->partitions;
    struct worker worker = {.bytes_of_buffers = settling->budget / 32};
    worker.table = make_key_table(settling->hashing, settling->budget - worker.bytes_of_buffers);
    for (uint32_t i = 0; i < KEYS_AT_ONCE; i++)
        worker.order[i] = i;
    for (size_t i = settling->next++; i < partitions->count; i = settling->next++)
        settle(&worker, partitions, &partitions->each[i]);
    free_key_table(worker.table);
}

bool settle_partitions(struct partitions *partitions, const struct hashing *hashing,
                       uint64_t budget, unsigned threads) {
    end_dealing(partitions);
    uint64_t affordable = budget / (COPIES_OF_LONGEST_KEY * partitions->longest_key + 1);
    threads = (unsigned)larger(smaller(threads, affordable), 1);
    struct settling settling = {partitions, hashing, budget / threads, 0};
    run_on_threads(threads, settle_some, &settling);
    return !must_stop();
}
