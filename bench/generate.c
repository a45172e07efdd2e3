/* Seeded lists:  generate urls LINES DISTINCT SEED  |  generate ints LINES LARGEST SEED */
#include "support.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct word {
    char text[15];
    uint8_t size;
};

#define WORD(text)                                                                                 \
    { text, sizeof(text) - 1 }

static const struct word words[16] = {
    WORD("news"),    WORD("shop"),      WORD("archive"), WORD("products"),
    WORD("blog"),    WORD("community"), WORD("media"),   WORD("search"),
    WORD("library"), WORD("catalogue"), WORD("en"),      WORD("documentation"),
    WORD("travel"),  WORD("item"),      WORD("reviews"), WORD("science")};
static const struct word starts[2] = {WORD("https://"), WORD("https://www.")};
static const struct word middles[2] = {WORD(".example/"), WORD(".test/")};
static const struct word ends[4] = {WORD(".html\n"), WORD("\n"), WORD("/\n"), WORD("?ref=home\n")};

static char *put(char *out, const struct word *word) {
    memcpy(out, word, sizeof *word);
    return out + word->size;
}

static char *put_letters(char *out, uint64_t bits, int count) {
    for (int i = 0; i < count; i++, bits >>= 5)
        *out++ = "abcdefghijklmnopqrstuvwxyz234567"[bits & 31];
    return out;
}

/* The last path segment spells out all 64 bits of `id`, so URLs differ where their ids do. */
static char *put_url(char *out, uint64_t id) {
    out = put(put(out, &starts[id >> 63]), &words[id >> 58 & 15]);
    out = put(put_letters(out, id >> 23, 7), &middles[id >> 62 & 1]);
    out = put(out, &words[id >> 36 & 15]);
    *out++ = '/';
    out = put(out, &words[id >> 32 & 15]);
    *out++ = '/';
    return put(put_letters(out, id, 13), &ends[id >> 30 & 3]);
}

int main(int argc, char **argv) {
    if (argc != 5)
        return 2;
    uint64_t lines = strtoull(argv[2], NULL, 10), range = strtoull(argv[3], NULL, 10);
    uint64_t base = scramble(strtoull(argv[4], NULL, 10)), distinct = 0;
    int wants_urls = strcmp(argv[1], "urls") == 0;
    static char buffer[1 << 18];
    char *out = buffer;
    setvbuf(stdout, NULL, _IONBF, 0);
    for (uint64_t line = 0; line < lines; line++) {
        uint64_t left = lines - line, draw = scramble(~base + line);
        /* Exactly `range` of the lines are new, spread evenly; a repeat is of any earlier URL. */
        if (!wants_urls)
            out += sprintf(out, "%" PRIu64 "\n", 1 + draw % range);
        else if (!distinct || range - distinct >= left || draw % left < range - distinct)
            out = put_url(out, scramble(base + distinct++));
        else
            out = put_url(out, scramble(base + scramble(draw) % distinct));
        size_t size = (size_t)(out - buffer);
        if (size > sizeof buffer - 256 || left == 1) {
            if (fwrite(buffer, 1, size, stdout) != size)
                return 1;
            out = buffer;
        }
    }
    return 0;
}
