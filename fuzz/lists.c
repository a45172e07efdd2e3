/* The engine's reader, its unpackers and its record formats. What they make of a list must not
 * depend on where it is cut into chunks, nor on whether it is read, mapped or unpacked.
 *
 * The first three bytes choose the syntax, the way to read and a chunk size. The rest is
 * the list. */
#include "exercise.h"

#include "../tests/engine/reading.h"
#include "compression/compression.h"

#include <string.h>

enum {
    CHOICE_BYTES = 3,
    MOST_LIST_BYTES = 20000, /* it has to fit in a pipe */
    PADDING_BYTES = 4096,    /* the reader maps nothing before this */
    ALL_AT_ONCE = 1 << 15,
};

static bool has_bit(uint8_t byte, int bit) {
    return (byte >> bit) & 1;
}

static struct reading reading_for(uint8_t choice, uint8_t more) {
    static const struct syntax formats[] = {
        {0},
        {COLUMN(1), .delimiter = '\t'},
        {COLUMN(2), .delimiter = '\t'},
        {COLUMN(1), .delimiter = ','},
        {COLUMN(2), .delimiter = ','},
        {COLUMN(2), .delimiter = ' '},
        {.separator = ','},
        {.separator = ' '},
        {.delimiter = ','},
        {.field_count = 1, .fields = {NAMED("a")}, .framing = FRAMING_CSV},
        {.field_count = 2, .fields = {NAMED("b"), NAMED("a")}, .framing = FRAMING_CSV},
        {.field_count = 2, .fields = {NAMED("b"), NAMED("a")}, .framing = FRAMING_TSV},
        {.framing = FRAMING_JSONL},
        {.field_count = 1, .fields = {NAMED("a")}, .framing = FRAMING_JSONL},
        {.field_count = 1, .fields = {NAMED("a.b.1")}, .framing = FRAMING_JSONL},
        {.field_count = 3,
         .fields = {NAMED("a"), NAMED("a.b"), NAMED("c")},
         .framing = FRAMING_JSONL},
        /* The list's start has to show the dialect of these. */
        {COLUMN(1)},
        {COLUMN(2)},
        {.field_count = 1, .fields = {NAMED("a")}},
        {.field_count = 2, .fields = {NAMED("b"), {.column = 1, .typed = {"1", 1}}}},
        {.framing_by_name = FRAMING_CSV},
        {.framing_by_name = FRAMING_TSV},
        {COLUMN(1), .framing_by_name = FRAMING_CSV},
        {COLUMN(2), .framing_by_name = FRAMING_TSV, .has_no_header = true},
    };
    size_t group = has_bit(more, 5) ? 2 : has_bit(more, 2);
    /* A short sample leaves the quoting between tabs to be settled later. */
    struct reading reading = {.syntax = formats[choice % 8 + 8 * group],
                              .first_line = 1,
                              .sample_size = has_bit(more, 6) ? 16 : 0};
    reading.syntax.terminator = has_bit(choice, 3) ? '\0' : '\n';
    reading.syntax.is_raw = has_bit(choice, 4);
    reading.syntax.has_header = has_bit(choice, 5);
    reading.syntax.skips_invalid = has_bit(more, 3);
    if (has_bit(choice, 6)) {
        reading.skipping.kind = has_bit(more, 4) ? BITSIFT_KEYS_ACCESS : BITSIFT_KEYS_DOMAIN;
        reading.skipping.reads_senders = has_bit(choice, 7);
    }
    return reading;
}

static bool has_reader_said(const struct transcript *transcript, const char *words) {
    return transcript->has_reader_failed &&
           memmem(transcript->text.bytes, transcript->text.size, words, strlen(words));
}

/* A NUL is the cause of each of these messages. */
static bool is_refused_as_binary(const struct transcript *transcript) {
    return has_reader_said(transcript, "!: holds a") || has_reader_said(transcript, "!: is a") ||
           has_reader_said(transcript, "!: is Parquet") ||
           has_reader_said(transcript, "!: looks like an Arrow");
}

/* Some things do depend on the chunks, but only in a list that is refused when read at once:
 * - Small chunks give out the records before a NUL.
 * - An unpacker that meets damage may keep back what it unpacked in the same call. */
static void compare(const struct transcript *whole, struct reading reading, bitsift_key list,
                    unsigned way, size_t chunk_size) {
    reading.chunk_size = chunk_size;
    struct transcript cut = transcribe(&reading, list, way);
    if (is_refused_as_binary(whole) || has_reader_said(whole, " data is damaged")) {
        REQUIRE(cut.has_failed);
    } else {
        REQUIRE(cut.text.size == whole->text.size);
        REQUIRE(memcmp(cut.text.bytes, whole->text.bytes, cut.text.size) == 0);
    }
    release(cut.text.bytes);
}

static int try_input(void *input) {
    const uint8_t *data = ((bitsift_key *)input)->data;
    size_t size = ((bitsift_key *)input)->size;
    struct reading reading = reading_for(data[0], data[1]);
    bool is_packed = has_bit(data[1], 0);
    bool is_padded = has_bit(data[1], 1) && !is_packed;
    size_t chunk_size = 1 + (size_t)data[2];

    /* The padding lengthens the first line, so that the lines after it can be mapped. */
    struct buffer text = {0};
    reserve(&text, PADDING_BYTES);
    text.size = is_padded ? PADDING_BYTES : 0;
    memset(text.bytes, 'x', text.size);
    append(&text, data + CHOICE_BYTES, size - CHOICE_BYTES);
    bitsift_key list = {text.bytes, text.size};

    unsigned way = is_packed ? NAMED_AS_GZIP : FROM_FILE;
    reading.chunk_size = ALL_AT_ONCE;
    struct transcript whole = transcribe(&reading, list, way);
    compare(&whole, reading, list, way, chunk_size);
    compare(&whole, reading, list, way | FROM_PIPE, chunk_size + 1);
    /* A list that starts as compressed data does is unpacked. Packed again, it is taken for text.
     */
    bool may_match;
    if (!is_packed && !compression_by_magic(text.bytes, text.size, &may_match))
        compare(&whole, reading, list, GZIPPED, chunk_size + 2);
    if (!is_padded)
        compare(&whole, reading, list, way, 1);
    release(whole.text.bytes);
    release(text.bytes);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size >= CHOICE_BYTES && size <= MOST_LIST_BYTES)
        REQUIRE(in_scope(try_input, &(bitsift_key){data, size}) == JOB_SUCCEEDED);
    return 0;
}
