/* Every option of every command. */
#ifndef OPTIONS_H
#define OPTIONS_H

#include "bitsift.h"

/* In the order that --help lists them. */
enum option_id {
    OPT_STATE,
    OPT_INVERT,
    OPT_LIMIT,
    OPT_SORT,
    OPT_CHECKPOINT,
    OPT_KEY,
    OPT_COUNT,
    OPT_SILENT,
    OPT_ANSWERS,
    OPT_ALLOW,
    OPT_REMOVE,
    OPT_LIST,
    OPT_OP,
    OPT_FROM,
    OPT_TO,
    OPT_FUNNEL,
    OPT_FORCE,
    OPT_SOCKETMAP,
    OPT_REPLY,
    OPT_CAPACITY,
    OPT_ERROR_RATE,
    OPT_MEMORY,
    OPT_NO_GROW,
    OPT_OVERFILL,
    OPT_BITMAP,
    OPT_LAYOUT,
    OPT_BITS,
    OPT_HASHES,
    OPT_KEYS,
    OPT_SEED,
    OPT_SHARDS,
    OPT_FIELD,
    OPT_DELIMITER,
    OPT_HEADER,
    OPT_SPLIT,
    OPT_NULL,
    OPT_RAW,
    OPT_THREADS,
    OPT_JSON,
    OPT_STATS,
    OPT_QUIET,
    OPT_HELP,
    OPTION_COUNT,
};

#define OPTION(name) (UINT64_C(1) << OPT_##name)

/* What a set is made with; given for a saved set, they must agree with it. */
#define SET_OPTIONS                                                                                \
    (OPTION(CAPACITY) | OPTION(ERROR_RATE) | OPTION(MEMORY) | OPTION(NO_GROW) | OPTION(BITMAP) |   \
     OPTION(LAYOUT) | OPTION(BITS) | OPTION(HASHES) | OPTION(KEYS) | OPTION(SEED))

/* How lists are read. */
#define LIST_OPTIONS                                                                               \
    (OPTION(FIELD) | OPTION(DELIMITER) | OPTION(HEADER) | OPTION(SPLIT) | OPTION(NULL) |           \
     OPTION(RAW) | OPTION(THREADS) | OPTION(STATS))

#define COMMON_OPTIONS (OPTION(QUIET) | OPTION(HELP))

struct option_spec {
    const char *name; /* NULL if it has only a letter */
    char letter;
    const char *value; /* NULL for a flag */
    const char *help;
};

extern const struct option_spec option_specs[OPTION_COUNT];

enum format { FORMAT_GUAVA, FORMAT_BITSET };

/* As bitsift_key_kind_name: the word for a value of an enum, or NULL past the last. */
typedef const char *name_function(unsigned value);

name_function layout_name, operation_name, format_name;

bool find_name(name_function *name_of, const char *word, unsigned *value);

#endif
