/* What a path stands for. */
#ifndef COMMON_PATHS_H
#define COMMON_PATHS_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

/* Whether it is "-", which means standard input or standard output. */
bool is_standard_stream(const char *path);

/* Whether the first `size` bytes of the path end in the suffix, and have more before it. */
bool has_suffix(const char *path, size_t size, const char *suffix);

/* These three are true only of regular files. */
bool is_same_file(const struct stat *a, const struct stat *b);
bool are_one_file(const char *path, const char *other_path);
bool is_standard_output(const char *path);

#endif
