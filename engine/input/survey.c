#include "input/survey.h"

#include "common/paths.h"

#include <math.h>
#include <unistd.h>

enum {
    SAMPLE_BYTES = 16384,
    MOST_PACKED_SAMPLES = 3,
    PACKED_SAMPLE_BYTES = 1 << 20, /* unpacked; more than a block of bzip2 */
};

void read_start(const struct lists *lists, size_t index, struct chunk *chunk,
                struct history *history) {
    struct lists one = {.syntax = lists->syntax,
                        .count = 1,
                        .paths = &lists->paths[index],
                        .seen_count = index < lists->seen_count};
    struct reader reader;
    struct stop stop;
    open_stop(&stop);
    open_reader(&reader, &one, chunk_sizes_for(1), 1, &stop);
    if (read_chunk(&reader, chunk, 0) && has_failed(&chunk->failure))
        die_at_start(&chunk->failure, chunk);
    *history = reader.history;
    close_reader(&reader);
    close_stop(&stop);
}

void die_at_start(const struct failure *failure, const struct chunk *chunk) {
    die_of(failure->system_error, "%s", describe_failure(failure, chunk, 1).text);
}

void check_start(const struct lists *lists, size_t index) {
    struct chunk chunk = {0};
    struct history history;
    read_start(lists, index, &chunk, &history);
    free_chunk(&chunk);
}

void check_starts(const struct lists *lists) {
    /* The first needs no check, as nothing is printed before it. */
    for (size_t i = 1; i < lists->count; i++)
        if (is_named_file(lists, i))
            check_start(lists, i);
}

/* From samples that are spread evenly over the file. */
static double keys_per_plain_byte(const struct lists *lists, size_t index, off_t size,
                                  struct survey survey) {
    const char *path = lists->paths[index];
    int fd = open_to_read(path);
    if (fd < 0)
        die_of_errno(list_name(path));
    char sample[SAMPLE_BYTES];
    uint64_t share = larger(FEW_SAMPLES, survey.samples / lists->count);
    off_t stride = (off_t)larger((uint64_t)size / share, SAMPLE_BYTES);
    double bytes = 1, keys = 1;
    for (off_t offset = 0; offset < size; offset += stride) {
        ssize_t got = pread(fd, sample, sizeof sample, offset);
        if (got > 0) {
            keys += (double)survey.count_in_sample(&lists->syntax, sample, (size_t)got);
            bytes += (double)got;
        }
    }
    close_descriptor(fd);
    return keys / bytes;
}

/* From the file's start. An unpacker takes in a whole block before it gives any of it out, so the
 * ratio is true only at the end of a block. That is where it is highest. */
static double keys_per_packed_byte(const struct lists *lists, size_t index, struct survey survey) {
    struct stop stop;
    struct failure failure;
    struct buffer text = {0};
    struct source *source = open_list(lists, index, &failure);
    if (!source)
        die_of(failure.system_error, "%s", failure.message);
    open_stop(&stop);
    struct read_request request = {
        .into = &text, .size = SAMPLE_BYTES, .stop = &stop, .failure = &failure};
    double keys = 0, highest = 0;
    for (size_t size = 0; size < PACKED_SAMPLE_BYTES; size += text.size) {
        text.size = 0;
        if (source->functions->read(source, &request) != READ_BYTES)
            break;
        keys += (double)survey.count_in_sample(&lists->syntax, text.bytes, text.size);
        double ratio = keys / (double)source->bytes_read;
        highest = size < PACKED_SAMPLE_BYTES / 2 ? ratio : fmax(highest, ratio);
    }
    source->functions->close(source);
    close_stop(&stop);
    release(text.bytes);
    return highest;
}

/* Standard input can be read only once, so a compressed file there cannot be sampled. */
static bool is_packed_input(const struct lists *lists, size_t index) {
    return is_standard_stream(lists->paths[index]) && compression_at(STDIN_FILENO);
}

uint64_t estimate_in_lists(const struct lists *lists, struct survey survey) {
    if (!lists->bytes)
        return 0;
    double keys = 0, packed_bytes = 0, sampled_keys = 0, sampled_bytes = 0;
    unsigned packed_samples = 0;
    for (size_t i = 0; i < lists->count; i++) {
        off_t size = stat_list(lists->paths[i]).st_size;
        if (is_packed_input(lists, i))
            return 0;
        if (!is_packed_file(lists, i)) {
            keys += 1 + (double)size * keys_per_plain_byte(lists, i, size, survey);
            continue;
        }
        packed_bytes += (double)size;
        /* Unpacking takes time, and the inputs of one corpus are much alike. */
        if (packed_samples < MOST_PACKED_SAMPLES || (double)size > sampled_bytes) {
            packed_samples++;
            sampled_keys += 1 + (double)size * keys_per_packed_byte(lists, i, survey);
            sampled_bytes += (double)size;
        }
    }
    /* A file's start packs less well than the rest, and so makes for a low guess. */
    if (packed_samples)
        keys += 1.1 * packed_bytes * sampled_keys / sampled_bytes;
    return (uint64_t)(keys * 1.05);
}

static uint64_t count_records(const struct syntax *syntax, const char *sample, size_t size) {
    return syntax->format->count_in_sample(syntax, sample, size);
}

uint64_t estimate_keys(const struct lists *lists) {
    return estimate_in_lists(lists, (struct survey){count_records, FEW_SAMPLES});
}

uint64_t estimate_long_records(const struct lists *lists) {
    return estimate_in_lists(lists, (struct survey){count_records, MANY_SAMPLES});
}
