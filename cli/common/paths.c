#include "common/paths.h"

#include <string.h>
#include <unistd.h>

bool is_standard_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

bool has_suffix(const char *path, size_t size, const char *suffix) {
    size_t suffix_size = strlen(suffix);
    return size > suffix_size && memcmp(path + size - suffix_size, suffix, suffix_size) == 0;
}

bool is_same_file(const struct stat *a, const struct stat *b) {
    return S_ISREG(a->st_mode) && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool are_one_file(const char *path, const char *other_path) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other_path, &b) == 0 && is_same_file(&a, &b);
}

bool is_standard_output(const char *path) {
    struct stat a, b;
    return stat(path, &a) == 0 && fstat(STDOUT_FILENO, &b) == 0 && is_same_file(&a, &b);
}
