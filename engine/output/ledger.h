/* A ledger is a list of inputs, as a state keeps it in a note. Numbers are little-endian, and
 * nothing is padded. After a u64 heading, each entry has:
 *
 * - The input's folder, the output's folder and the name, each ended by a NUL. An empty one stands
 *   for that of the entry before.
 * - A digest of the input and one of the output. Each is a file's size and then the XXH3-64 of its
 *   stored bytes, as two u64.
 * - A u8 of flags. */
#ifndef OUTPUT_LEDGER_H
#define OUTPUT_LEDGER_H

#include "common/buffer.h"
#include "input/digest.h"

struct ledger_entry {
    /* Both folders are absolute, and have no links. The input and the output have the same name. */
    const char *input_folder, *output_folder, *name;
    struct digest input, output;
    uint8_t flags;
};

/* Starts as all zeros. It does not own the strings of the entries that are added to it. */
struct ledger {
    uint64_t heading; /* a number about the whole */
    struct ledger_entry *entries;
    size_t count, capacity;
};

/* The entries point into the note, which may be empty. False if it is malformed. */
bool read_ledger(struct ledger *ledger, struct buffer note);
/* The note for the entries from `first` on. The caller frees it. */
struct buffer write_ledger(const struct ledger *ledger, size_t first);
void add_to_ledger(struct ledger *ledger, struct ledger_entry entry);

/* Copies of a ledger's entries, by their names. */
struct ledger_index {
    struct indexed_entry {
        struct ledger_entry entry;
        size_t place; /* in the ledger */
    } * sorted;
    size_t count;
};

struct ledger_index index_ledger(const struct ledger *ledger);
/* The part of the index that has this name. */
struct ledger_index entries_named(struct ledger_index index, const char *name);

#endif
