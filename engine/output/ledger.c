#include "output/ledger.h"

#include "common/memory.h"

#include <stdlib.h>
#include <string.h>

struct cursor {
    const char *at, *end;
};

static bool take(struct cursor *cursor, void *value, size_t size) {
    if ((size_t)(cursor->end - cursor->at) < size)
        return false;
    memcpy(value, cursor->at, size);
    cursor->at += size;
    return true;
}

/* An empty string stands for that of the entry before, which `*string` still has. */
static bool take_string(struct cursor *cursor, const char **string) {
    const char *end = memchr(cursor->at, '\0', (size_t)(cursor->end - cursor->at));
    if (!end)
        return false;
    if (end > cursor->at)
        *string = cursor->at;
    cursor->at = end + 1;
    return *string != NULL;
}

static bool take_entry(struct cursor *cursor, struct ledger_entry *entry) {
    return take_string(cursor, &entry->input_folder) &&
           take_string(cursor, &entry->output_folder) && take_string(cursor, &entry->name) &&
           take(cursor, &entry->input, sizeof entry->input) &&
           take(cursor, &entry->output, sizeof entry->output) &&
           take(cursor, &entry->flags, sizeof entry->flags);
}

bool read_ledger(struct ledger *ledger, struct buffer note) {
    *ledger = (struct ledger){0};
    if (note.size == 0)
        return true;
    struct cursor cursor = {note.bytes, note.bytes + note.size};
    if (!take(&cursor, &ledger->heading, sizeof ledger->heading))
        return false;
    for (struct ledger_entry entry = {0}; cursor.at < cursor.end;) {
        if (!take_entry(&cursor, &entry))
            return false;
        add_to_ledger(ledger, entry);
    }
    return true;
}

static void put_string(struct buffer *note, const char *string, const char *before) {
    if (before && strcmp(string, before) == 0)
        string = "";
    append(note, string, strlen(string) + 1);
}

struct buffer write_ledger(const struct ledger *ledger, size_t first) {
    struct buffer note = {0};
    append(&note, &ledger->heading, sizeof ledger->heading);
    struct ledger_entry before = {0};
    for (size_t i = first; i < ledger->count; i++) {
        struct ledger_entry entry = ledger->entries[i];
        put_string(&note, entry.input_folder, before.input_folder);
        put_string(&note, entry.output_folder, before.output_folder);
        put_string(&note, entry.name, before.name);
        append(&note, &entry.input, sizeof entry.input);
        append(&note, &entry.output, sizeof entry.output);
        append(&note, &entry.flags, sizeof entry.flags);
        before = entry;
    }
    return note;
}

void add_to_ledger(struct ledger *ledger, struct ledger_entry entry) {
    if (ledger->count == ledger->capacity) {
        ledger->capacity = 2 * ledger->capacity + 16;
        ledger->entries = resize(ledger->entries, ledger->capacity * sizeof entry);
    }
    ledger->entries[ledger->count++] = entry;
}

static int compare_names(const void *one, const void *other) {
    const struct indexed_entry *a = one, *b = other;
    return strcmp(a->entry.name, b->entry.name);
}

struct ledger_index index_ledger(const struct ledger *ledger) {
    const size_t size = sizeof(struct indexed_entry);
    struct ledger_index index = {resize(NULL, (ledger->count + 1) * size), ledger->count};
    for (size_t i = 0; i < ledger->count; i++)
        index.sorted[i] = (struct indexed_entry){ledger->entries[i], i};
    qsort(index.sorted, index.count, size, compare_names);
    return index;
}

struct ledger_index entries_named(struct ledger_index index, const char *name) {
    size_t first = 0, end = index.count;
    while (first < end) {
        size_t middle = first + (end - first) / 2;
        if (strcmp(index.sorted[middle].entry.name, name) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    while (end < index.count && strcmp(index.sorted[end].entry.name, name) == 0)
        end++;
    return (struct ledger_index){index.sorted + first, end - first};
}
