/* Numbers as people type and read them. */
#ifndef QUANTITIES_H
#define QUANTITIES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* 1000000, 1,000,000, 1e6, 1M, 2.5B */
bool parse_count(const char *text, uint64_t *count);
/* 4096, 1.25GB, 512MiB */
bool parse_size(const char *text, uint64_t *bytes);
/* 0.01, 1%, 1e-6. Not checked for range. */
bool parse_fraction(const char *text, double *fraction);
/* 60, 0.5 */
bool parse_seconds(const char *text, double *seconds);

/* By value, so that several can be arguments of one printf. */
struct phrase {
    char text[160];
};

struct phrase count_phrase(uint64_t count);
/* An expected count, which may be far below one. */
struct phrase mean_phrase(double mean);
struct phrase size_phrase(uint64_t bytes);
struct phrase rate_phrase(double rate);
/* The start of some input, in quotes, with nothing that could upset a terminal. */
struct phrase quoted_phrase(const void *data, size_t size);

#endif
