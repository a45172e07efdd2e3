#include "survey.h"

#include "report.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SAMPLES = 16, SAMPLE_BYTES = 16384, GZIP_BYTES_PER_LINE = 12 };

bool is_standard_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

const char *list_name(const char *path) {
    return is_standard_stream(path) ? "standard input" : path;
}

bool is_gzip_name(const char *path) {
    size_t size = strlen(path);
    return size > 3 && strcmp(path + size - 3, ".gz") == 0;
}

static struct stat stat_list(const char *path) {
    struct stat status;
    if (is_standard_stream(path) ? fstat(STDIN_FILENO, &status) < 0
                                 : stat(path, &status) < 0 || access(path, R_OK) < 0)
        die("%s: %s", list_name(path), strerror(errno));
    if (S_ISDIR(status.st_mode))
        die("%s: %s", list_name(path), strerror(EISDIR));
    return status;
}

static struct lists survey(const char *const *paths, size_t count, struct list_format format) {
    struct lists lists = {.format = format, .paths = paths, .count = count};
    bool are_files = true;
    for (size_t i = 0; i < count; i++) {
        struct stat status = stat_list(paths[i]);
        are_files &= S_ISREG(status.st_mode);
        lists.bytes += (uint64_t)status.st_size;
    }
    lists.bytes = are_files ? lists.bytes : 0;
    return lists;
}

struct lists one_list(const char *const *path, struct list_format format) {
    return survey(path, 1, format);
}

struct lists lists_of(const struct arguments *arguments, size_t first) {
    static const char *const standard_input = "-";
    if (arguments->keys)
        return (struct lists){arguments->format, NULL, 0, arguments->keys, arguments->keys_size, 0};
    if (arguments->operand_count <= first)
        return one_list(&standard_input, arguments->format);
    return survey((const char *const *)arguments->operands + first,
                  arguments->operand_count - first, arguments->format);
}

static double keys_per_byte(int fd, off_t size, const struct list_format *format) {
    char sample[SAMPLE_BYTES];
    off_t stride = size / SAMPLES > SAMPLE_BYTES ? size / SAMPLES : SAMPLE_BYTES;
    double bytes = 1, keys = 1;
    for (off_t offset = 0; offset < size; offset += stride) {
        ssize_t got = pread(fd, sample, sizeof sample, offset);
        size_t ends = 0;
        for (ssize_t i = 0; i < got; i++)
            ends += sample[i] == format->terminator ||
                    (format->separator && sample[i] == format->separator);
        keys += (double)ends;
        bytes += got > 0 ? (double)got : 0;
    }
    return keys / bytes;
}

uint64_t estimate_keys(const struct lists *lists) {
    double keys = 0;
    for (size_t i = 0; lists->bytes && i < lists->count; i++) {
        const char *path = lists->paths[i];
        off_t size = stat_list(path).st_size;
        int fd = is_standard_stream(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            die("%s: %s", list_name(path), strerror(errno));
        keys += 1 + (double)size * (is_gzip_name(path) ? 1.0 / GZIP_BYTES_PER_LINE
                                                       : keys_per_byte(fd, size, &lists->format));
        close(fd);
    }
    return (uint64_t)(keys * 1.05);
}

static bool same_regular_file(const struct stat *a, const struct stat *b) {
    return S_ISREG(a->st_mode) && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool are_one_file(const char *path, const char *other_path) {
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other_path, &b) == 0 && same_regular_file(&a, &b);
}

bool is_standard_output(const char *path) {
    struct stat a, b;
    return stat(path, &a) == 0 && fstat(STDOUT_FILENO, &b) == 0 && same_regular_file(&a, &b);
}

void refuse_to_write_a_list(const struct lists *lists, const char *path) {
    struct stat output;
    if ((path ? stat(path, &output) : fstat(STDOUT_FILENO, &output)) < 0)
        return;
    for (size_t i = 0; i < lists->count; i++) {
        struct stat list = stat_list(lists->paths[i]);
        if (same_regular_file(&output, &list))
            die("%s is both an input and the output; write to another file",
                list_name(lists->paths[i]));
    }
}
