/* What a path stands for. */
#ifndef COMMON_PATHS_H
#define COMMON_PATHS_H

#include "common/messages.h"

#include <dirent.h>
#include <limits.h>
#include <sys/stat.h>

/* Whether it is "-", which means standard input or standard output. */
bool is_standard_stream(const char *path);

/* Dies at one such as s3://bucket/key, which would pass for a path in a folder named "s3:". */
void refuse_url(const char *path);

/* Whether the first `size` bytes of the path end in the suffix, and have more before it. */
bool has_suffix(const char *path, size_t size, const char *suffix);

bool is_same_inode(const struct stat *a, const struct stat *b);
/* These three are true only of regular files. */
bool is_same_file(const struct stat *a, const struct stat *b);
bool are_one_file(const char *path, const char *other_path);
bool is_callers_output(const char *path);
/* As are_one_file, for a file that may not exist yet. */
bool are_one_place(const char *path, const char *other_path);

/* False only if nothing has that path. Dies if that cannot be found out. */
bool find_file(const char *path, struct stat *status);

/* The scope holds it. Dies on failure. */
DIR *open_folder(const char *path);

/* A path such as /dev/fd/3 may lead to a regular file. Whoever gave it expects the bytes in that
 * one, and not in a new file of its name. */
bool names_descriptor(const char *path);

/* It points into the path. */
const char *last_name(const char *path);

/* Returned by value, as a phrase is. Each call dies if the path is too long. */
struct path {
    char text[PATH_MAX];
};

PRINTF_LIKE(1) struct path format_path(const char *format, ...);
struct path path_in(const char *folder, const char *name);
struct path folder_of(const char *path);
/* Beside the file, with a dot before its name and the suffix after it. */
struct path hidden_path(const char *path, const char *suffix);
/* Dies also if the path leads nowhere. */
struct path real_path(const char *path);
/* The file that a shell's redirection would make through a link to nothing, or else the path. */
const char *follow_dangling_link(const char *path, struct path *followed);

#endif
