#include "input/lists.h"

#include "common/paths.h"
#include "input/decoder.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { SAMPLES = 16, SAMPLE_BYTES = 16384 };

const char *list_name(const char *path) {
    return is_standard_stream(path) ? "standard input" : path;
}

static struct stat stat_list(const char *path) {
    struct stat status;
    bool is_readable;
    if (is_standard_stream(path))
        is_readable = fstat(STDIN_FILENO, &status) == 0;
    else
        is_readable = stat(path, &status) == 0 && access(path, R_OK) == 0;
    if (!is_readable)
        die("%s: %s", list_name(path), strerror(errno));
    if (S_ISDIR(status.st_mode))
        die("%s: %s", list_name(path), strerror(EISDIR));
    return status;
}

struct lists lists_at(const char *const *paths, size_t count, struct syntax syntax) {
    struct lists lists = {.syntax = syntax, .paths = paths, .count = count};
    bool are_regular = true;
    for (size_t i = 0; i < count; i++) {
        struct stat status = stat_list(paths[i]);
        are_regular &= S_ISREG(status.st_mode);
        lists.bytes += (uint64_t)status.st_size;
    }
    if (!are_regular)
        lists.bytes = 0;
    return lists;
}

struct lists list_of_typed_keys(bitsift_key keys, struct syntax syntax) {
    return (struct lists){.syntax = syntax, .count = 1, .typed_keys = keys};
}

struct source *open_list(const struct lists *lists, size_t index, struct failure *failure) {
    if (are_typed(lists))
        return open_typed_source(lists->typed_keys.data, lists->typed_keys.size);
    const char *path = lists->paths[index];
    struct source *source = open_file_source(path, list_name(path));
    if (!source) {
        fail_at(failure, NULL, "%s: %s", list_name(path), strerror(errno));
        return NULL;
    }
    const struct decoder *decoder = decoder_for(path);
    return decoder ? open_decoded_source(decoder, source) : source;
}

void refuse_to_write_a_list(const struct lists *lists, const char *path) {
    struct stat output;
    int result = path ? stat(path, &output) : fstat(STDOUT_FILENO, &output);
    if (result < 0 || are_typed(lists))
        return;
    for (size_t i = 0; i < lists->count; i++) {
        struct stat list = stat_list(lists->paths[i]);
        if (is_same_file(&output, &list))
            die("%s is both an input and the output; write to another file",
                list_name(lists->paths[i]));
    }
}

/* From samples that are spread evenly over the file. */
static double keys_per_byte(int fd, off_t size, const struct syntax *syntax) {
    char sample[SAMPLE_BYTES];
    off_t stride = size / SAMPLES > SAMPLE_BYTES ? size / SAMPLES : SAMPLE_BYTES;
    double bytes = 1, keys = 1;
    for (off_t offset = 0; offset < size; offset += stride) {
        ssize_t got = pread(fd, sample, sizeof sample, offset);
        if (got > 0) {
            keys += (double)syntax->format->count_in_sample(syntax, sample, (size_t)got);
            bytes += (double)got;
        }
    }
    return keys / bytes;
}

static double estimate_keys_at(const char *path, const struct syntax *syntax) {
    off_t size = stat_list(path).st_size;
    int fd = is_standard_stream(path) ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        die("%s: %s", list_name(path), strerror(errno));
    const struct decoder *decoder = decoder_for(path);
    double density = decoder ? 1.0 / decoder->bytes_per_line : keys_per_byte(fd, size, syntax);
    close(fd);
    return 1 + (double)size * density;
}

uint64_t estimate_keys(const struct lists *lists) {
    if (!lists->bytes)
        return 0;
    double keys = 0;
    for (size_t i = 0; i < lists->count; i++)
        keys += estimate_keys_at(lists->paths[i], &lists->syntax);
    return (uint64_t)(keys * 1.05);
}
