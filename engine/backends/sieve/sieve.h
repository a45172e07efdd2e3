/* The answerer of a dedup that was told nothing about its filter, and saves nothing. */
#ifndef BACKENDS_SIEVE_SIEVE_H
#define BACKENDS_SIEVE_SIEVE_H

#include "backends/backend.h"

/* Whether the options leave dedup to a sieve. */
bool wants_sieve(const struct job *job);

/* `bits` is BITSIFT_SIEVE_BITS, except in tests that want collisions. */
struct target *open_sieve(const struct job *job, const struct lists *lists, unsigned bits);

#endif
