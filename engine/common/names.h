/* The words for the values of an enum. */
#ifndef COMMON_NAMES_H
#define COMMON_NAMES_H

#include <stdbool.h>

/* As bitsift_key_kind_name: the word for a value, or NULL past the last one. */
typedef const char *name_function(unsigned value);

bool find_name(name_function *name_of, const char *word, unsigned *value);

#endif
