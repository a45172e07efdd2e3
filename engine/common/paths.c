#include "common/paths.h"

#include "common/memory.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool is_standard_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

/* Python's pathlib leaves only one slash after the scheme. The rest may have a secret. */
void refuse_url(const char *path) {
    int size = (int)strspn(path, "abcdefghijklmnopqrstuvwxyz0123456789+");
    if (size > 1 && strncmp(path + size, ":/", 2) == 0 &&
        access(format_path("%.*s:", size, path).text, F_OK) < 0)
        die("%.*s://... is a URL, and a path is needed; mount that storage, or copy the files",
            size, path);
}

bool has_suffix(const char *path, size_t size, const char *suffix) {
    size_t suffix_size = strlen(suffix);
    return size > suffix_size && memcmp(path + size - suffix_size, suffix, suffix_size) == 0;
}

bool is_same_inode(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool is_same_file(const struct stat *a, const struct stat *b) {
    return S_ISREG(a->st_mode) && is_same_inode(a, b);
}

bool are_one_file(const char *path, const char *other_path) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other_path, &b) == 0 && is_same_file(&a, &b);
}

bool is_callers_output(const char *path) {
    struct stat a, b;
    return stat(path, &a) == 0 && fstat(present_caller()->output, &b) == 0 && is_same_file(&a, &b);
}

bool find_file(const char *path, struct stat *status) {
    if (stat(path, status) == 0)
        return true;
    if (errno != ENOENT && errno != ENOTDIR)
        die_of_errno(path);
    return false;
}

static void close_folder(void *entries) {
    closedir(entries);
}

DIR *open_folder(const char *path) {
    DIR *entries = hold(opendir(path), close_folder);
    require(entries != NULL, path);
    return entries;
}

const char *last_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

struct path format_path(const char *format, ...) {
    struct path path;
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    if (size >= PATH_MAX)
        die_of(ENAMETOOLONG, "%.100s...: the path is too long", path.text);
    return path;
}

struct path path_in(const char *folder, const char *name) {
    return format_path("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
}

struct path folder_of(const char *path) {
    int size = (int)(last_name(path) - path);
    return size ? format_path("%.*s", size > 1 ? size - 1 : size, path) : format_path(".");
}

struct path hidden_path(const char *path, const char *suffix) {
    const char *name = last_name(path);
    return format_path("%.*s.%s%s", (int)(name - path), path, name, suffix);
}

bool are_one_place(const char *path, const char *other_path) {
    struct stat a, b;
    return are_one_file(path, other_path) ||
           (strcmp(last_name(path), last_name(other_path)) == 0 &&
            stat(folder_of(path).text, &a) == 0 && stat(folder_of(other_path).text, &b) == 0 &&
            is_same_inode(&a, &b));
}

struct path real_path(const char *path) {
    struct path real;
    if (!realpath(path, real.text))
        die_of_errno(path);
    return real;
}

const char *follow_dangling_link(const char *path, struct path *followed) {
    if (access(path, F_OK) == 0 || errno != ENOENT)
        return path;
    *followed = format_path("%s", path);
    char target[PATH_MAX];
    for (ssize_t size; (size = readlink(followed->text, target, sizeof target)) > 0;) {
        /* A relative target replaces only the last name in the path. */
        int kept = target[0] == '/' ? 0 : (int)(last_name(followed->text) - followed->text);
        *followed = format_path("%.*s%.*s", kept, followed->text, (int)size, target);
    }
    return followed->text;
}

bool names_descriptor(const char *path) {
    return !strcmp(path, "/dev/stdout") || !strcmp(path, "/dev/stderr") ||
           strstr(path, "/dev/fd/") == path || strstr(path, "/proc/") == path;
}
