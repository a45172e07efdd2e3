/* Values by name. There are few, so they are a list. */
#ifndef BS_NOTES_H
#define BS_NOTES_H

#include "bitsift.h"

struct bs_note {
    struct bs_note *next; /* in byte order of the names, so that equal notes make equal files */
    size_t size;
    char bytes[]; /* the name, a NUL and the value */
};

struct bs_notes {
    const bitsift_allocator *allocator;
    struct bs_note *first;
    size_t count, bytes;
    bool changed; /* since the last commit */
};

/* It is empty if there is no such note. */
bitsift_key bs_notes_get(const struct bs_notes *notes, const char *name);
/* As bitsift_put_note. */
bitsift_status bs_notes_put(struct bs_notes *notes, const char *name, bitsift_key value);

/* Puts every note of `notes` into `copy`. */
bitsift_status bs_notes_copy(const struct bs_notes *notes, struct bs_notes *copy);
void bs_notes_clear(struct bs_notes *notes);

#endif
