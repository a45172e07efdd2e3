/* The lists that a command reads, and what can be told of them beforehand. */
#ifndef SURVEY_H
#define SURVEY_H

#include "arguments.h"

struct lists {
    struct list_format format;
    const char *const *paths; /* "-" is standard input */
    size_t count;
    const char *text; /* that of -k, in place of any path */
    size_t text_size;
    uint64_t bytes; /* of all together, or 0 if some are not files */
};

/* The operands from `first` on, the -k keys, or else standard input. Dies if one cannot be read,
 * before any work is done. */
struct lists lists_of(const struct arguments *arguments, size_t first);
struct lists one_list(const char *const *path, struct list_format format);

/* A little over the number of keys, from samples; 0 if some lists are not files. */
uint64_t estimate_keys(const struct lists *lists);

/* Dies if `path`, or standard output where that is NULL, is one of the lists. */
void refuse_to_write_a_list(const struct lists *lists, const char *path);

const char *list_name(const char *path);
bool is_standard_stream(const char *path);
bool is_gzip_name(const char *path);
bool is_standard_output(const char *path);
bool are_one_file(const char *path, const char *other_path);

#endif
