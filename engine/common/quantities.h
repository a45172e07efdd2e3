/* Numbers as people type them. Each call says whether the text was such a number. */
#ifndef COMMON_QUANTITIES_H
#define COMMON_QUANTITIES_H

#include <stdbool.h>
#include <stdint.h>

/* 1000000, 1,000,000, 1e6, 1M, 2.5B */
bool parse_count(const char *text, uint64_t *count);
/* 4096, 1.25GB, 512MiB */
bool parse_size(const char *text, uint64_t *bytes);
/* 0.01, 1%, 1e-6. Not checked for range. */
bool parse_fraction(const char *text, double *fraction);
/* 60, 0.5 */
bool parse_seconds(const char *text, double *seconds);

#endif
