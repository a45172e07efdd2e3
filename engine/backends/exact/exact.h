/* The answerer of dedup --exact, which compares the bytes of keys. It lasts only for the run. */
#ifndef BACKENDS_EXACT_EXACT_H
#define BACKENDS_EXACT_EXACT_H

#include "backends/backend.h"

/* It tells the lists how much memory their reading may take.
 * `hash_mask` is all ones, except in tests that want collisions. */
struct target *open_exact(const struct job *job, struct lists *lists, uint64_t hash_mask);

/* Dies if an option that goes with --exact would make it inexact. */
void check_exact_options(const struct job *job);

#endif
