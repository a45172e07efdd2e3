#include "steps/key_file.h"

#include <string.h>

enum {
    /* A smaller bucket would be less than a disk's page, and have a larger share of marks. */
    LEAST_BUCKET_ENTRIES = 128,
    MOST_BUCKET_BITS = 16,
    /* An entry is held twice while its run is sorted. */
    MEMORY_FOR_ENTRY = 48,
    FIRST_ENTRIES = 4096,
};

static const char magic[8] = {'b', 's', 'k', 'e', 'y', 's', 0, 4};

struct directory {
    char magic[sizeof magic];
    uint64_t run_count, list_count;
};

_Static_assert(sizeof(struct entry) == 20 && sizeof(struct run) == 24 &&
                   sizeof(struct dealt_list) == 32 && sizeof(struct mark) == 16,
               "these structs are the bytes of the file");

static size_t bucket_of(uint32_t first_word, uint32_t bits) {
    return (size_t)((uint64_t)first_word >> (32 - bits));
}

/* ---- Writing ---- */

struct key_writer begin_key_file(const char *path, const char *draft_suffix, uint64_t memory) {
    return (struct key_writer){.file = begin_work_file(path, draft_suffix),
                               .most_entries = smaller(memory / MEMORY_FOR_ENTRY, INT32_MAX)};
}

/* Returns where each bucket ends. The caller frees that. */
static uint32_t *sort_into_buckets(const struct entry *entries, struct run run,
                                   struct entry *sorted) {
    size_t buckets = (size_t)1 << run.bucket_bits;
    uint32_t *places = allocate_zeroed((buckets + 1) * sizeof *places);
    for (size_t i = 0; i < run.count; i++)
        places[bucket_of(entries[i].hash.words[0], run.bucket_bits) + 1]++;
    for (size_t bucket = 1; bucket < buckets; bucket++)
        places[bucket] += places[bucket - 1];
    for (size_t i = 0; i < run.count; i++)
        sorted[places[bucket_of(entries[i].hash.words[0], run.bucket_bits)]++] = entries[i];
    return places;
}

static void write_run(struct key_writer *writer) {
    struct run run = {.first = writer->count - writer->held, .count = (uint32_t)writer->held};
    while (run.bucket_bits < MOST_BUCKET_BITS &&
           run.count >> (run.bucket_bits + 1) >= LEAST_BUCKET_ENTRIES)
        run.bucket_bits++;
    size_t buckets = (size_t)1 << run.bucket_bits;
    struct entry *sorted = allocate_pages(run.count * sizeof *sorted);
    uint32_t *ends = sort_into_buckets(writer->entries, run, sorted);
    struct mark *marks = resize(NULL, (buckets + 1) * sizeof *marks);
    marks[0] = writer->file.end;
    for (size_t bucket = 0, start = 0; bucket < buckets; start = ends[bucket++]) {
        put_words(&writer->file, sorted + start, (ends[bucket] - start) * sizeof *sorted);
        marks[bucket + 1] = writer->file.end;
    }
    run.marks_offset = writer->file.end.offset;
    for (size_t i = 0; i <= buckets; i++)
        put_mark(&writer->file, marks[i]);
    append(&writer->runs, &run, sizeof run);
    release(marks);
    release(ends);
    let_go(sorted);
    writer->held = 0;
}

static void make_room(struct key_writer *writer) {
    if (writer->room == writer->most_entries) {
        write_run(writer);
        return;
    }
    writer->room = smaller(larger(2 * writer->room, FIRST_ENTRIES), writer->most_entries);
    writer->entries = resize(writer->entries, writer->room * sizeof *writer->entries);
}

void put_hashes(struct key_writer *writer, const bitsift_hash *hashes, size_t count,
                uint32_t line) {
    for (size_t i = 0; i < count; i++, writer->count++, writer->held++) {
        if (writer->held == writer->room)
            make_room(writer);
        writer->entries[writer->held] =
            (struct entry){stored_hash_of(hashes[i]), (uint32_t)writer->held, line};
    }
}

size_t finish_key_file(struct key_writer *writer, const struct dealt_list *lists, size_t count) {
    if (writer->held)
        write_run(writer);
    struct work_writer *file = &writer->file;
    struct directory directory = {.run_count = writer->runs.size / sizeof(struct run),
                                  .list_count = count};
    memcpy(directory.magic, magic, sizeof magic);
    struct mark start = file->end;
    put_words(file, &directory, sizeof directory);
    put_words(file, writer->runs.bytes, writer->runs.size);
    put_words(file, lists, count * sizeof *lists);
    struct mark end = file->end;
    put_mark(file, start);
    put_mark(file, end);
    finish_work_file(file);
    return directory.run_count;
}

/* ---- Reading ---- */

struct key_file open_key_file(const char *path) {
    struct key_file keys = {.file = open_work_file(path)};
    uint64_t last_mark = keys.file.size - sizeof(struct mark);
    struct stretch stretch =
        stretch_between(&keys.file, last_mark - sizeof(struct mark), last_mark);
    read_piece(&stretch, &keys.directory, SIZE_MAX);
    const struct directory *directory = (const void *)keys.directory.bytes;
    size_t size = keys.directory.size;
    if (size < sizeof *directory || memcmp(directory->magic, magic, sizeof magic) != 0 ||
        directory->run_count > size || directory->list_count > size ||
        size != sizeof *directory + directory->run_count * sizeof *keys.runs +
                    directory->list_count * sizeof *keys.lists)
        die_of_damage(path);
    keys.run_count = directory->run_count;
    keys.list_count = directory->list_count;
    keys.runs = (const void *)(directory + 1);
    keys.lists = (const void *)(keys.runs + keys.run_count);
    for (size_t i = 0; i < keys.run_count; i++)
        if (keys.runs[i].bucket_bits > MOST_BUCKET_BITS)
            die_of_damage(path);
    return keys;
}

void close_key_file(struct key_file *keys) {
    close_descriptor(keys->file.fd);
    release(keys->directory.bytes);
}

struct stretch stretch_of_hashes(const struct key_file *keys, const struct run *run, uint32_t least,
                                 uint32_t most) {
    size_t first = bucket_of(least, run->bucket_bits), end = bucket_of(most, run->bucket_bits) + 1;
    return stretch_between(&keys->file, run->marks_offset + first * sizeof(struct mark),
                           run->marks_offset + end * sizeof(struct mark));
}

/* An empty list has the first position of the next, so the last that fits is the one. */
size_t list_at_position(const struct key_file *keys, uint64_t position) {
    size_t first = 0;
    for (size_t count = keys->list_count; count > 1; count -= count / 2)
        first += keys->lists[first + count / 2].first <= position ? count / 2 : 0;
    return first;
}
