/* What the option table says of each option. The parser, the help, the man page and the shells'
 * completions all work from that table. */
#ifndef OPTIONS_OPTIONS_H
#define OPTIONS_OPTIONS_H

#include "bitsift_front_ends.h"
#include "common/names.h"
#include "common/phrases.h"

#define IMPORT_FORMAT_NAMES "guava, bitset, roaring, roaring64, redis-bitmap or redisbloom"
#define EXPORT_FORMAT_NAMES "guava, bitset, roaring, roaring64 or redis-bitmap"

enum option_id {
#define ROW(id, ...) OPT_##id,
#include "options/option_table.h"
#undef ROW
    OPTION_COUNT,
};

/* Several options are a mask, with a bit for each. */
__extension__ typedef unsigned __int128 option_mask;
#define OPTION(id) ((option_mask)1 << OPT_##id)
_Static_assert(OPTION_COUNT <= 128, "a mask of options needs more bits");

static inline bool has_option(option_mask options, enum option_id id) {
    return (options >> id) & 1;
}

/* Each of these makes a set compare texts. */
#define TEXT_OPTIONS (OPTION(NEAR) | OPTION(SIMILARITY) | OPTION(PARAGRAPHS) | OPTION(NGRAM))

/* Options that commands take together, and that the help lists under one heading. */
enum option_group {
    SET_OPTIONS = 1 << 0,  /* what a set is made with; a saved set must agree with them */
    LIST_OPTIONS = 1 << 1, /* how lists are read */
};

struct job;

struct option_spec {
    const char *name; /* NULL if it has only a letter */
    char letter;
    bool may_repeat;   /* an option without a value always may */
    bool names_file;   /* the shells complete its value as a file's name */
    unsigned group;    /* 0 if each command has to name it */
    const char *value; /* what the help calls its value; NULL if it takes none */
    const char *help;

    /* One of the functions in values.h, or NULL if it only matters that the option was given. The
     * columns after it are for that function. */
    void (*read)(const struct option_spec *option, const char *value, struct job *job);
    struct {
        size_t offset, size;
    } field; /* where in struct job the value goes */
    uint64_t least, most, constant;
    name_function *choices;

    /* Masks of other options. If it needs one of several, the message names the last. */
    option_mask excludes, needs_one_of;
};

extern const struct option_spec option_specs[OPTION_COUNT];

/* The mask of the options in any of those groups. */
option_mask options_in(unsigned groups);

/* Of a mask that is not empty. */
const struct option_spec *first_option(option_mask options);

/* "--name", or "-x" for an option that has only a letter. */
struct phrase option_phrase(const struct option_spec *option);

name_function operation_name;

#endif
