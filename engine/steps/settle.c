/* The step that writes an answer file. A partition is one range of hashes. It takes those from each
 * run of each key file, which is input order for equal ones, and keeps the first of each in a
 * table. So its memory follows the distinct hashes, however often one of them comes. */
#include "steps/answer_file.h"
#include "steps/steps.h"

enum { ENTRIES_AT_ONCE = 8192, FETCHED_AHEAD = 16, LEAST_SLOTS = 1024 };

/* The table is planned for the first share of its slots, and grows at the second. */
static const double planned_load = 0.7, highest_load = 0.9;

/* A free slot is all zeros, and a hash that meets a used one takes the next. */
struct table {
    struct stored_hash *slots;
    struct place *places; /* NULL without a report */
    size_t slot_count, room;
};

uint64_t most_keys_of_partition(uint64_t memory, bool has_report) {
    size_t slot_bytes = sizeof(struct stored_hash) + (has_report ? sizeof(struct place) : 0);
    return (uint64_t)((double)memory * planned_load / (double)slot_bytes);
}

static struct table make_table(uint64_t keys, bool has_places) {
    size_t count = LEAST_SLOTS + (size_t)((double)keys / planned_load);
    return (struct table){allocate_pages(count * sizeof(struct stored_hash)),
                          has_places ? allocate_pages(count * sizeof(struct place)) : NULL, count,
                          (size_t)((double)count * highest_load)};
}

/* A partition's hashes share their top bits, which the multiplication replaces. */
static size_t home_of(const struct table *table, const struct stored_hash *hash) {
    __extension__ typedef unsigned __int128 wide;
    uint64_t mixed = ((uint64_t)hash->words[0] << 32 | hash->words[1]) * 0x9e3779b97f4a7c15;
    return (size_t)((wide)mixed * table->slot_count >> 64);
}

static bool is_free(const struct table *table, size_t slot) {
    return table->slots[slot].words[2] == 0;
}

static size_t find_slot(const struct table *table, const struct stored_hash *hash) {
    size_t slot = home_of(table, hash);
    while (!is_free(table, slot) && memcmp(&table->slots[slot], hash, sizeof *hash) != 0)
        slot = slot + 1 < table->slot_count ? slot + 1 : 0;
    return slot;
}

static void fill_slot(struct table *table, size_t slot, struct stored_hash hash,
                      struct place place) {
    table->slots[slot] = hash;
    table->room--;
    if (table->places)
        table->places[slot] = place;
}

/* Only texts that were made to fall into one partition bring this about. */
static void enlarge(struct table *table) {
    struct table larger_table = make_table(table->slot_count, table->places);
    for (size_t i = 0; i < table->slot_count; i++)
        if (!is_free(table, i))
            fill_slot(&larger_table, find_slot(&larger_table, &table->slots[i]), table->slots[i],
                      table->places ? table->places[i] : (struct place){0});
    let_go(table->slots);
    let_go(table->places);
    *table = larger_table;
}

struct settling {
    const struct task *task;
    uint32_t least, most; /* of the first words of its hashes */
    struct table table;
    struct answer_writer writer;
    struct buffer piece, repeats;
    uint32_t first_list; /* of the present key file */
};

/* The buckets at the range's ends also have hashes of other partitions. */
static size_t keep_own(const struct settling *settling, struct entry *entries, size_t count) {
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        entries[kept] = entries[i];
        kept += entries[i].hash.words[0] - settling->least <= settling->most - settling->least;
    }
    return kept;
}

/* Leaves the piece's repeats in their buffer. */
static void settle_piece(struct settling *settling, const struct key_file *keys,
                         const struct run *run) {
    struct table *table = &settling->table;
    struct entry *entries = (struct entry *)settling->piece.bytes;
    const size_t count = keep_own(settling, entries, settling->piece.size / sizeof *entries);
    const size_t repeat_bytes = size_of_repeat(settling->task);
    settling->repeats.size = 0;
    for (size_t i = 0; i < count + FETCHED_AHEAD; i++) {
        if (i < count)
            __builtin_prefetch(&table->slots[home_of(table, &entries[i].hash)], 1);
        if (i < FETCHED_AHEAD)
            continue;
        const struct entry *entry = &entries[i - FETCHED_AHEAD];
        size_t slot = find_slot(table, &entry->hash);
        if (!is_free(table, slot)) {
            struct repeat repeat = {entry->index,
                                    table->places ? table->places[slot] : (struct place){0}};
            memcpy(settling->repeats.bytes + settling->repeats.size, &repeat, sizeof repeat);
            settling->repeats.size += repeat_bytes;
            continue;
        }
        size_t list = table->places ? list_at_position(keys, run->first + entry->index) : 0;
        fill_slot(table, slot, entry->hash,
                  (struct place){settling->first_list + (uint32_t)list, entry->line});
        if (table->room == 0)
            enlarge(table);
    }
}

static void settle_key_file(struct settling *settling, const char *path, bool is_answered) {
    struct key_file keys = open_key_file(path);
    for (const struct run *run = keys.runs; run < keys.runs + keys.run_count; run++) {
        struct stretch stretch = stretch_of_hashes(&keys, run, settling->least, settling->most);
        while (read_piece(&stretch, &settling->piece, ENTRIES_AT_ONCE * sizeof(struct entry))) {
            settle_piece(settling, &keys, run);
            if (is_answered)
                put_words(&settling->writer.file, settling->repeats.bytes, settling->repeats.size);
        }
        if (is_answered)
            end_answers_of_run(&settling->writer);
    }
    settling->first_list += (uint32_t)keys.list_count;
    close_key_file(&keys);
}

int settle_partition(const struct task *task) {
    const uint64_t partitions = task->answer_files.count;
    struct settling settling = {.task = task,
                                .least = (uint32_t)((task->partition << 32) / partitions),
                                .most = (uint32_t)(((task->partition + 1) << 32) / partitions - 1),
                                .table = make_table(task->expected_keys, task->report),
                                .writer = begin_answer_file(task)};
    reserve(&settling.repeats, ENTRIES_AT_ONCE * sizeof(struct repeat));
    for (size_t i = 0; i < task->key_files.count; i++)
        settle_key_file(&settling, task->key_files.each[i], i >= task->unanswered_files);
    finish_answer_file(&settling.writer);
    return JOB_SUCCEEDED;
}
