#include "input/lists.h"

#include "common/paths.h"
#include "input/parquet.h"
#include "input/unpacking.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

const char *list_name(const char *path) {
    return is_standard_stream(path) ? "standard input" : path;
}

struct stat stat_list(const char *path) {
    struct stat status;
    bool is_readable;
    refuse_url(path);
    if (is_standard_stream(path))
        is_readable = fstat(STDIN_FILENO, &status) == 0;
    else
        is_readable = stat(path, &status) == 0 && access(path, R_OK) == 0;
    if (!is_readable)
        die_of_errno(list_name(path));
    if (S_ISDIR(status.st_mode))
        die_of(EISDIR, "%s: %s", list_name(path), strerror(EISDIR));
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

void narrow_lists(struct lists *lists, const char *const *paths, const char *const *names,
                  size_t count) {
    lists->paths = paths;
    lists->names = names;
    lists->count = count;
    lists->bytes = lists_at(paths, count, lists->syntax).bytes;
}

struct lists after_seen_lists(const struct lists *seen, struct lists lists) {
    if (seen->count == 0)
        return lists;
    const char **paths = resize(NULL, (seen->count + lists.count) * sizeof *paths);
    for (size_t i = 0; i < seen->count + lists.count; i++)
        paths[i] = i < seen->count ? seen->paths[i] : lists.paths[i - seen->count];
    lists.seen_count = seen->count;
    narrow_lists(&lists, paths, NULL, seen->count + lists.count);
    return lists;
}

struct lists list_of_typed_keys(bitsift_key keys, struct syntax syntax) {
    syntax.is_typed = true;
    return (struct lists){.syntax = syntax, .count = 1, .typed_keys = keys, .typed_name = "--key"};
}

bool is_named_file(const struct lists *lists, size_t index) {
    const char *path = lists->paths[index];
    return !is_standard_stream(path) && S_ISREG(stat_list(path).st_mode);
}

/* With --raw, bytes that happen to look compressed are keys, unless the name says otherwise. */
static bool may_be_packed(const struct lists *lists, size_t index) {
    return !lists->syntax.is_raw || compression_by_name(lists->paths[index]);
}

const struct compression *compression_of_file(const struct lists *lists, size_t index) {
    if (!is_named_file(lists, index) || !may_be_packed(lists, index))
        return NULL;
    int fd = open_to_read(lists->paths[index]);
    /* compression_at takes a file that it cannot read for plain text. */
    if (fd < 0 || pread(fd, &(char){0}, 1, 0) < 0)
        die_of_errno(lists->paths[index]);
    const struct compression *compression = compression_at(fd);
    close_descriptor(fd);
    return compression;
}

bool is_parquet_list(const struct lists *lists, size_t index) {
    if (are_typed(lists) || lists->syntax.framing)
        return false;
    const char *path = lists->paths[index];
    struct stat status;
    return !is_standard_stream(path) && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (has_parquet_name(path) || (!lists->syntax.is_raw && has_parquet_marks(path)));
}

size_t find_parquet_list(const struct lists *lists) {
    size_t index = 0;
    while (index < lists->count && !is_parquet_list(lists, index))
        index++;
    return index;
}

bool is_packed_file(const struct lists *lists, size_t index) {
    return compression_of_file(lists, index) || is_parquet_list(lists, index);
}

/* A file that cannot be read is left to fail when it is opened. */
uint64_t window_of_file(const struct lists *lists, size_t index) {
    const struct compression *compression = compression_of_file(lists, index);
    const struct codec *codec = compression ? codec_of(compression) : NULL;
    if (!codec || !codec->window_bytes)
        return 0;
    uint8_t start[MEMBER_START_BYTES] = {0};
    int fd = open_to_read(lists->paths[index]);
    bool has_start = pread(fd, start, sizeof start, 0) > 0;
    close_descriptor(fd);
    return has_start ? codec->window_bytes(start) : 0;
}

struct source *open_list(const struct lists *lists, size_t index, struct failure *failure) {
    if (are_typed(lists))
        return open_typed_source(lists->typed_keys.data, lists->typed_keys.size, lists->typed_name);
    const char *path = lists->paths[index];
    bool has_digest = lists->digests && index >= lists->seen_count;
    struct digest *digest = has_digest ? &lists->digests[index - lists->seen_count] : NULL;
    if (is_parquet_list(lists, index))
        return open_parquet_source(path, &lists->syntax, digest);
    struct source *source = open_file_source(path, list_name(path), digest);
    if (!source) {
        fail_of_errno(failure, list_name(path));
        return NULL;
    }
    if (!may_be_packed(lists, index))
        return source;
    return open_unpacking_source(source, compression_by_name(path));
}

static struct syntax syntax_by_name(const struct lists *lists, size_t index) {
    const char *path = lists->paths[index];
    const struct compression *compression = compression_by_name(path);
    size_t size = strlen(path) - (compression ? strlen(compression->suffix) : 0);
    return syntax_for_name(lists->syntax, path, size);
}

struct syntax syntax_of_list(const struct lists *lists, size_t index) {
    if (are_typed(lists))
        return lists->syntax;
    bool is_parquet = is_parquet_list(lists, index);
    struct syntax syntax =
        is_parquet ? syntax_for_parquet(lists->syntax) : syntax_by_name(lists, index);
    syntax.is_seen_list = index < lists->seen_count;
    syntax.is_output = syntax.is_seen_list && is_callers_output(lists->paths[index]);
    /* A list that gets a table's rows must be read back as one, whatever its name. */
    if (syntax.is_output && !syntax.framing_by_name && lists->seen_count < lists->count) {
        enum framing of_input = syntax_by_name(lists, lists->seen_count).framing_by_name;
        if (of_input == FRAMING_CSV || of_input == FRAMING_TSV)
            syntax.framing_by_name = of_input;
    }
    return syntax;
}

size_t find_list_at(const struct lists *lists, const char *path) {
    struct stat output;
    if ((path ? stat(path, &output) : fstat(present_caller()->output, &output)) < 0 ||
        are_typed(lists))
        return lists->count;
    size_t index = 0;
    for (; index < lists->count; index++) {
        struct stat list = stat_list(lists->paths[index]);
        if (is_same_file(&output, &list))
            break;
    }
    return index;
}

void refuse_to_write_a_list(const struct lists *lists, const char *path) {
    size_t index = find_list_at(lists, path);
    if (index < lists->count)
        die("%s is both an input and the output; write to another file%s",
            list_name(lists->paths[index]), path ? "" : ", or in place with -o");
}
