/* The ways to read an option's value, for the option table. Each dies at a bad value. */
#ifndef OPTIONS_VALUES_H
#define OPTIONS_VALUES_H

#include "options/job.h"

typedef void value_reader(const struct option_spec *option, const char *value, struct job *job);

/* Into a field of any integer or enum type. */
value_reader read_count;     /* from `least` to `most` */
value_reader read_size;      /* in bytes */
value_reader read_choice;    /* one of `choices`, from `least` on */
value_reader read_layout;    /* as read_choice, but stores the structure of that name */
value_reader read_character; /* a delimiter or a separator */
value_reader read_constant;  /* for an option without a value: stores `constant` */
value_reader read_seed;      /* as read_count, or "random" */

/* Into a double. */
value_reader read_rate, read_seconds;
value_reader read_share; /* from `least` percent to 1 */

/* Into a uint64_t of seconds. */
value_reader read_age;

/* Into a const char *. */
value_reader read_text;

/* Onto a buffer of those. */
value_reader read_another_text;

/* These need no field. */
value_reader read_set_flag;  /* adds `constant` to the set's flags */
value_reader read_set_flags; /* URL rules, with commas between */
value_reader read_fields;    /* names, and numbers from `least` to `most` */
value_reader read_typed_key;

#endif
