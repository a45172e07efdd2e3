/* The lists that a command reads. A list is one input: a file, standard input, or the keys that
 * were typed. */
#ifndef INPUT_LISTS_H
#define INPUT_LISTS_H

#include "input/source.h"
#include "records/format.h"

/* All zeros is no list at all. */
struct lists {
    struct syntax syntax;
    size_t count;
    const char *const *paths; /* "-" is standard input; NULL for typed keys */
    bitsift_key typed_keys;   /* each with its terminator */
    uint64_t bytes;           /* of all together, or 0 if some are not regular files */
};

/* Dies if one of them cannot be read, so that this comes out before any work is done. */
struct lists lists_at(const char *const *paths, size_t count, struct syntax syntax);
struct lists list_of_typed_keys(bitsift_key keys, struct syntax syntax);

static inline bool are_typed(const struct lists *lists) {
    return lists->typed_keys.data != NULL;
}

/* The source of one list, unpacked if it is compressed. NULL on failure. */
struct source *open_list(const struct lists *lists, size_t index, struct failure *failure);

/* Dies if `path`, or standard output where that is NULL, is one of the lists. */
void refuse_to_write_a_list(const struct lists *lists, const char *path);

/* A little over the number of keys, from samples; 0 if some lists are not regular files. */
uint64_t estimate_keys(const struct lists *lists);

/* What messages call the list at a path. */
const char *list_name(const char *path);

#endif
