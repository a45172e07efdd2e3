/* The lists that a command reads. A list is one input: a file, standard input, or the keys that
 * were typed. */
#ifndef INPUT_LISTS_H
#define INPUT_LISTS_H

#include "compression/compression.h"
#include "input/source.h"
#include "records/format.h"

#include <sys/stat.h>

/* All zeros is no list at all. */
struct lists {
    struct syntax syntax;
    size_t count;
    const char *const *paths; /* "-" is standard input; NULL for typed keys */
    const char *const *names; /* unless NULL, the end of each path that --output-dir mirrors */
    size_t seen_count;      /* so many at the start only give keys, and have no names or digests */
    bitsift_key typed_keys; /* each with its terminator */
    const char *typed_name; /* what messages call those */
    uint64_t bytes;         /* of all together, or 0 if some are not regular files */
    uint64_t least_mapped_bytes; /* files of this size are mapped, or none if it is 0 */
    uint64_t most_waiting_bytes; /* ahead of the reader, and as many past it; 0 for the default */
    /* The rights of the group and of others, if a folder that was given keeps them out. */
    mode_t denied_by_folders, denied_by_sole_folder;
    struct digest *digests; /* unless NULL, each is filled in when its file has been read */
};

/* Dies if one of them cannot be read, so that this comes out before any work is done. */
struct lists lists_at(const char *const *paths, size_t count, struct syntax syntax);
/* Keeps only some of the lists, in any order. */
void narrow_lists(struct lists *lists, const char *const *paths, const char *const *names,
                  size_t count);
struct lists after_seen_lists(const struct lists *seen, struct lists lists);
struct lists list_of_typed_keys(bitsift_key keys, struct syntax syntax);

static inline bool are_typed(const struct lists *lists) {
    return lists->typed_keys.data != NULL;
}

/* The source of one list, unpacked if it is compressed. NULL on failure. */
struct source *open_list(const struct lists *lists, size_t index, struct failure *failure);

/* Which list is the file at `path`, or the caller's output where that is NULL. If none is, the
 * first gives the count of lists. Otherwise the second dies. */
size_t find_list_at(const struct lists *lists, const char *path);
void refuse_to_write_a_list(const struct lists *lists, const char *path);

/* The run's syntax, with what the list's name adds to it. */
struct syntax syntax_of_list(const struct lists *lists, size_t index);

/* Whether it is a regular file that has a path, and so can be read more than once. This and the
 * next die if the list cannot be read. */
bool is_named_file(const struct lists *lists, size_t index);
/* By the first bytes of such a file. NULL for a plain one, and for any other list. */
const struct compression *compression_of_file(const struct lists *lists, size_t index);
/* By its name or its marks, unless --format says that it is text. */
bool is_parquet_list(const struct lists *lists, size_t index);
/* The first such, or the count of lists. */
size_t find_parquet_list(const struct lists *lists);
/* Whether its text is not its stored bytes, as it is compressed or Parquet. */
bool is_packed_file(const struct lists *lists, size_t index);
/* For a compressed one: how much text its unpacker must keep at first, or 0 if that is not known.
 */
uint64_t window_of_file(const struct lists *lists, size_t index);

/* Dies if the list cannot be read. */
struct stat stat_list(const char *path);

/* What messages call the list at a path. */
const char *list_name(const char *path);

#endif
