#include "compression/compression.h"

#include "common/paths.h"

#include <string.h>
#include <unistd.h>

static const struct compression compressions[] = {
    {"gzip", ".gz", "zlib", {"1f8b08"}, PADDING_AT_END, {&isal_codec, &zlib_codec}},
    /* The second is a frame to be skipped, with which pzstd starts its files. */
    {"zstd", ".zst", "libzstd", {"28b52ffd", "5?2a4d18"}, NO_PADDING, {&zstd_codec}},
    {"xz", ".xz", "liblzma", {"fd377a585a00"}, PADDING_IN_FOURS, {&lzma_codec}},
    /* "BZh9" could start a line of text, so the mark of a block or of the end must follow. */
    {"bzip2",
     ".bz2",
     "libbz2",
     {"425a683?314159265359", "425a683?177245385090"},
     PADDING_AT_END,
     {&bz2_codec}},
    {0},
};

/* Compares as far as both go. */
static bool agrees_with(const char *magic, const char *start, size_t size) {
    for (size_t i = 0; magic[i] && i < 2 * size; i++) {
        uint8_t byte = (uint8_t)start[i / 2];
        if (magic[i] != '?' && magic[i] != "0123456789abcdef"[i % 2 ? byte & 15 : byte >> 4])
            return false;
    }
    return true;
}

const struct compression *compression_by_magic(const char *start, size_t size, bool *may_match) {
    *may_match = false;
    for (const struct compression *each = compressions; each->name; each++) {
        for (size_t i = 0; i < 2 && each->magics[i]; i++) {
            if (!agrees_with(each->magics[i], start, size))
                continue;
            if (2 * size >= strlen(each->magics[i]))
                return each;
            *may_match = true;
        }
    }
    return NULL;
}

const struct compression *compression_at(int fd) {
    enum { MOST_MAGIC_BYTES = 10 };
    char start[MOST_MAGIC_BYTES];
    bool may_match;
    ssize_t size = pread(fd, start, sizeof start, lseek(fd, 0, SEEK_CUR));
    return size > 0 ? compression_by_magic(start, (size_t)size, &may_match) : NULL;
}

const struct compression *compression_by_name(const char *path) {
    for (const struct compression *each = compressions; each->name; each++)
        if (has_suffix(path, strlen(path), each->suffix))
            return each;
    return NULL;
}

const struct codec *codec_of(const struct compression *compression) {
    for (size_t i = 0; i < 2 && compression->codecs[i]; i++)
        if (compression->codecs[i]->unpacker.open)
            return compression->codecs[i];
    return NULL;
}
