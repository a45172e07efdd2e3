/* A note is a value with a name, which a program keeps with a set. It is saved and committed in one
 * step with the keys, so it can say what they were made from. bitsift itself uses these names:
 *
 * - "subdomains", which docs/reference/format.md describes.
 * - "fields", for the columns or JSON fields that the keys were made from.
 * - "dedup.printing", "dedup.finished", "dedup.unfinished" and "dedup.exceptions", for the outputs
 * of dedup.
 * - "guard.rebuilt", which is "1" once a guard has filled the file from its database.
 * - "crawl:" and a spider's name, while that spider's crawl in a server is unfinished. */
#ifndef BITSIFT_NOTES_H
#define BITSIFT_NOTES_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "set.h"

#define BITSIFT_MAX_NOTES 256
#define BITSIFT_MAX_NOTE_BYTES (64 << 20) /* of all names and values together */

/* Gives the note this value, or removes it if `size` is 0. BITSIFT_YES if that changed anything.
 * BITSIFT_ERROR_TOO_LARGE past either limit above. */
bitsift_status bitsift_put_note(bitsift_set *set, const char *name, const void *value, size_t size);

/* Writes up to `capacity` bytes of the note's value. `*size` gets the size of the whole value,
 * which is 0 if there is no such note. */
bitsift_status bitsift_get_note(const bitsift_set *set, const char *name, void *value,
                                size_t capacity, size_t *size);

#endif
