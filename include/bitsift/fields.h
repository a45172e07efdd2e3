/* The fields of bitsift_options and bitsift_info, by name.
 *
 * A front end that loops over these two lists needs no change when a field is added. The lists hold
 * what belongs to a set. They leave out what belongs to one handle, such as its allocator. Any
 * thread may make these calls. */
#ifndef BITSIFT_FIELDS_H
#define BITSIFT_FIELDS_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "options.h"

typedef enum bitsift_field_type {
    BITSIFT_FIELD_NUMBER = 0,  /* an amount */
    BITSIFT_FIELD_SEED = 1,    /* a number that may use all its 64 bits */
    BITSIFT_FIELD_RATE = 2,    /* the only type whose value is in `rate` */
    BITSIFT_FIELD_WORD = 3,    /* a value of an enum */
    BITSIFT_FIELD_BOOLEAN = 4, /* 0 or 1 */
    BITSIFT_FIELD_AGE = 5,     /* seconds, which bitsift_parse_age reads from text */
} bitsift_field_type;

typedef union bitsift_value {
    uint64_t number;
    double rate;
} bitsift_value;

/* Only the library makes these, so a later release may lengthen the struct. */
typedef struct bitsift_field {
    const char *name; /* in lower case, such as "error_rate" */
    bitsift_field_type type;
    uint32_t needs;                      /* it applies to a structure that has these abilities */
    const char *(*word)(unsigned value); /* for a word; as bitsift_structure_name */
    bool adds_up; /* for a set that is split into shards, it is the sum over them */

    /* Where it lies, for bitsift_get_field and bitsift_set_field. */
    bool is_inverted;
    uint32_t flag;
    size_t offset, size;
} bitsift_field;

/* The static description of a field of bitsift_options. It is NULL past the last field, so that
 * counting up from 0 lists them all. */
const bitsift_field *bitsift_option_field(size_t index);

/* The same for bitsift_info. A field keeps its index in later releases. */
const bitsift_field *bitsift_info_field(size_t index);

/* Reads a field of `owner`, which is the bitsift_options or the bitsift_info that the field is of.
 * If that struct is from an earlier release and lacks the field, this gives the default. */
bitsift_value bitsift_get_field(const bitsift_field *field, const void *owner);

/* Writes a field of `owner`. BITSIFT_ERROR_ARGUMENT if the struct lacks the field, or the field
 * cannot hold the value. Whether options make sense is for bitsift_check_options to say. */
bitsift_status bitsift_set_field(const bitsift_field *field, void *owner, bitsift_value value);

#endif
