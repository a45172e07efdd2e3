/* Numbers and input as messages show them. */
#ifndef COMMON_PHRASES_H
#define COMMON_PHRASES_H

#include <stddef.h>
#include <stdint.h>

/* Returned by value, so that several can be arguments of one printf. */
struct phrase {
    char text[160];
};

struct phrase count_phrase(uint64_t count);
/* With a noun that takes an "s", as in "1 line" and "2 lines". */
struct phrase counted(uint64_t count, const char *noun);
/* An expected count, which may be far below one. */
struct phrase mean_phrase(double mean);
struct phrase size_phrase(uint64_t bytes);
struct phrase rate_phrase(double rate);
/* As --window takes it. */
struct phrase age_phrase(uint64_t seconds);
/* The start of some input, in quotes, with nothing that could upset a terminal. */
struct phrase quoted_phrase(const void *data, size_t size);

struct long_phrase {
    char text[1040];
};

/* The same, with room for a whole mail address. */
struct long_phrase long_quoted_phrase(const void *data, size_t size);

#endif
