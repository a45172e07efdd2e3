/* Looks into the lists before a run. */
#ifndef INPUT_SURVEY_H
#define INPUT_SURVEY_H

#include "input/reader.h"

/* Gives one list's first chunk, and the history after it. Dies at a fault in that. */
void read_start(const struct lists *lists, size_t index, struct chunk *chunk,
                struct history *history);
_Noreturn void die_at_start(const struct failure *failure, const struct chunk *chunk);

/* Dies if the start of one of several files shows that it cannot be read. A run over many files
 * should not get half way, and print, before it finds that out. */
void check_starts(const struct lists *lists);
/* The same for one list, which is a named file. */
void check_start(const struct lists *lists, size_t index);

enum { FEW_SAMPLES = 16, MANY_SAMPLES = 256 };

struct survey {
    uint64_t (*count_in_sample)(const struct syntax *syntax, const char *sample, size_t size);
    unsigned samples; /* of the lists that are not compressed */
};

/* As estimate_keys, for anything that can be counted. */
uint64_t estimate_in_lists(const struct lists *lists, struct survey survey);

/* A little over the number of keys, from samples; 0 if some lists are not regular files. */
uint64_t estimate_keys(const struct lists *lists);
/* The same from many samples, as each holds few such records. */
uint64_t estimate_long_records(const struct lists *lists);

#endif
