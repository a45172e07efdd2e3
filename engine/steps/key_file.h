/* The hashes of a group of lists, laid out so that any range of hashes can be read by itself. So it
 * serves any number of partitions, in this job and in later ones.
 *
 * The hashes are cut, in input order, into **runs** that fit in memory. A run is sorted into
 * **buckets** by the hashes' top bits, and equal hashes stay in input order. A hash's **position**
 * is its number in the whole file.
 *
 * Users keep these files, so a change to what follows needs a new format version. A file has runs,
 * a directory, and two marks that bound the directory. A mark is a u64 offset, a u32 checksum of
 * the bytes before that offset, and a u32 checksum of itself, both as work_file.c computes them.
 *
 *   run          entries, grouped into 2^b buckets, and then the 2^b + 1 marks that bound those
 *   entry        five u32: the hash, top first, its position in the run as it was read, and its
 *                record's line
 *   directory    62 73 6b 65 79 73 00 04, u64 runs, u64 inputs, and then these for each:
 *   of a run     u64 first position, u64 offset of its marks, u32 entries, u32 b
 *   of an input  u64 first position, u64 entries, and its text's u64 size and checksum
 *
 * A hash is `low` and the top half of `high`, with the last bit set. A text has one for each
 * feature. A whole key has the sieve's for each of the plan's `secrets`, from which SHAKE-256 draws
 * the constants. */
#ifndef STEPS_KEY_FILE_H
#define STEPS_KEY_FILE_H

#include "steps/work_file.h"

/* The first word has the top bits. The last is odd, so that no hash is all zeros. */
struct stored_hash {
    uint32_t words[3];
};

static inline struct stored_hash stored_hash_of(bitsift_hash hash) {
    return (struct stored_hash){
        {(uint32_t)(hash.low >> 32), (uint32_t)hash.low, (uint32_t)(hash.high >> 32) | 1}};
}

struct entry {
    struct stored_hash hash;
    uint32_t index; /* its position less the run's first */
    uint32_t line;  /* on which its record starts */
};

struct run {
    uint64_t first, marks_offset;
    uint32_t count, bucket_bits;
};

struct dealt_list {
    uint64_t first, count; /* of its hashes */
    struct digest digest;  /* all zeros for a seen list */
};

/* ---- Writing ---- */

struct key_writer {
    struct work_writer file;
    uint64_t count;
    struct entry *entries; /* of the run that is still open */
    size_t held, room, most_entries;
    struct buffer runs;
};

struct key_writer begin_key_file(const char *path, const char *draft_suffix, uint64_t memory);
void put_hashes(struct key_writer *writer, const bitsift_hash *hashes, size_t count, uint32_t line);
/* Returns the number of runs. */
size_t finish_key_file(struct key_writer *writer, const struct dealt_list *lists, size_t count);

/* ---- Reading ---- */

struct key_file {
    struct work_file file;
    const struct run *runs;
    const struct dealt_list *lists;
    size_t run_count, list_count;
    struct buffer directory; /* that those two lie in */
};

struct key_file open_key_file(const char *path);
void close_key_file(struct key_file *keys);

/* The buckets that have the hashes whose first word is from `least` to `most`. */
struct stretch stretch_of_hashes(const struct key_file *keys, const struct run *run, uint32_t least,
                                 uint32_t most);
size_t list_at_position(const struct key_file *keys, uint64_t position);

#endif
