/* What the tests of the tool's parts share. */
#ifndef CHECKS_H
#define CHECKS_H

#include "reading.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(__attribute__((unused)) void **state)
/* A string literal, which may hold NUL. */
#define BYTES(literal) ((bitsift_key){literal, sizeof(literal) - 1})
#define LINES ((struct syntax){.terminator = '\n'})

/* `expected` need give only the start of a failure's message. Frees the transcript. */
static inline void assert_transcript(struct transcript transcript, const char *expected,
                                     size_t chunk_size, unsigned way) {
    const char *got = transcript.text.bytes;
    bool is_as_expected = strchr(expected, '!') ? strncmp(got, expected, strlen(expected)) == 0
                                                : strcmp(got, expected) == 0;
    if (!is_as_expected)
        fail_msg("in chunks of %zu, way %u:\nexpected %s\n     got %s", chunk_size, way, expected,
                 got);
    release(transcript.text.bytes);
}

/* From a file and from a pipe, plain and packed, in chunks of every size up to all at once. */
static inline void assert_list_reads(struct syntax syntax, struct skipping skipping,
                                     bitsift_key text, const char *expected) {
    struct reading reading = {.syntax = syntax, .skipping = skipping, .first_line = 1};
    for (size_t size = 1; size <= text.size + 1; size++) {
        reading.chunk_size = size;
        for (unsigned way = FROM_FILE; way <= (FROM_PIPE | GZIPPED); way++)
            assert_transcript(transcribe(&reading, text, way), expected, size, way);
    }
}

#endif
