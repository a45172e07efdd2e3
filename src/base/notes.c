#include "base/notes.h"

#include "base/memory.h"
#include "base/status.h"

#include <string.h>

static bitsift_key value_of(const struct bs_note *note) {
    size_t start = strlen(note->bytes) + 1;
    return (bitsift_key){note->bytes + start, note->size - start};
}

bitsift_key bs_notes_get(const struct bs_notes *notes, const char *name) {
    for (const struct bs_note *note = notes->first; note; note = note->next)
        if (strcmp(note->bytes, name) == 0)
            return value_of(note);
    return (bitsift_key){0};
}

static void remove_at(struct bs_notes *notes, struct bs_note **link) {
    struct bs_note *note = *link;
    *link = note->next;
    notes->count--;
    notes->bytes -= note->size;
    notes->changed = true;
    bs_release(notes->allocator, note);
}

static bitsift_status insert_at(struct bs_notes *notes, struct bs_note **link, const char *name,
                                bitsift_key value) {
    size_t start = strlen(name) + 1;
    struct bs_note *note = bs_allocate(notes->allocator, sizeof *note + start + value.size);
    if (!note)
        return BITSIFT_ERROR_MEMORY;
    note->next = *link;
    note->size = start + value.size;
    memcpy(note->bytes, name, start);
    memcpy(note->bytes + start, value.data, value.size);
    *link = note;
    notes->count++;
    notes->bytes += note->size;
    notes->changed = true;
    return BITSIFT_OK;
}

bitsift_status bs_notes_put(struct bs_notes *notes, const char *name, bitsift_key value) {
    bitsift_key old = bs_notes_get(notes, name);
    if (old.size == value.size && (old.size == 0 || memcmp(old.data, value.data, old.size) == 0))
        return BITSIFT_NO;
    size_t others = old.size ? notes->bytes - old.size : notes->bytes + strlen(name) + 1;
    if (value.size > BITSIFT_MAX_NOTE_BYTES || others + value.size > BITSIFT_MAX_NOTE_BYTES ||
        (!old.size && notes->count == BITSIFT_MAX_NOTES))
        return BITSIFT_ERROR_TOO_LARGE;
    struct bs_note **link = &notes->first;
    while (*link && strcmp((*link)->bytes, name) < 0)
        link = &(*link)->next;
    if (value.size) {
        BS_TRY(insert_at(notes, link, name, value));
        link = &(*link)->next;
    }
    if (old.size && *link)
        remove_at(notes, link);
    return BITSIFT_YES;
}

bitsift_status bs_notes_copy(const struct bs_notes *notes, struct bs_notes *copy) {
    for (const struct bs_note *note = notes->first; note; note = note->next)
        BS_TRY(bs_notes_put(copy, note->bytes, value_of(note)));
    return BITSIFT_OK;
}

void bs_notes_clear(struct bs_notes *notes) {
    while (notes->first)
        remove_at(notes, &notes->first);
}
