/* Options on their way into the library, and info on its way out. Both structs carry their own
 * size, so that a later release can lengthen them. */
#ifndef BS_OPTIONS_H
#define BS_OPTIONS_H

#include "similar/comparison.h"

enum {
    /* A file has this in place of BITSIFT_ANY_LINE, and BITSIFT_KEEP_ROUTES in place of
     * BITSIFT_DROP_ROUTES, since files without either must keep their meaning. */
    BS_SPARES_TEXT = 1 << 7,
    BS_DESCRIBED_FLAGS =
        BITSIFT_NO_GROW | BITSIFT_CAPACITY_GUESS | BITSIFT_KEY_FLAGS | BITSIFT_REFRESH,
    BS_CHOSEN_RATE = 1 << 15,
    BS_RATE_ORIGINS = BS_CHOSEN_RATE | BITSIFT_PRESET_RATE,
    BS_SAVED_FLAGS = BS_DESCRIBED_FLAGS | BS_SPARES_TEXT | BS_RATE_ORIGINS | BS_COMPARISON_FLAGS,
    BS_KEEP_SEED = 1 << 10, /* never take BITSIFT_AUTO_SEED */
    BS_HANDLE_FLAGS = BITSIFT_OVERFILL | BITSIFT_THREAD_SAFE | BS_KEEP_SEED | BITSIFT_FEW_DROPS,
    BS_FILE_FLAGS =
        BITSIFT_WRITE | BITSIFT_CREATE | BITSIFT_SHARED | BITSIFT_NO_WAIT | BITSIFT_REPLACE,
};

/* The format versions of releases 0.1 and 0.2. */
enum { BS_FIRST_RELEASED_VERSION = 2, BS_LAST_RELEASED_VERSION = 3 };

static inline bool bs_can_imitate(uint64_t format_version) {
    return format_version == 0 || (format_version >= BS_FIRST_RELEASED_VERSION &&
                                   format_version <= BS_LAST_RELEASED_VERSION);
}

static inline bool bs_imitates_0_1(const bitsift_options *options) {
    return options->imitated_version == BS_FIRST_RELEASED_VERSION;
}

/* Copies and checks a caller's options, which may be NULL. The copy has an allocator, and the key
 * kind, funnel and URL rules that its other fields imply in a saved set. */
bitsift_status bs_read_options(const bitsift_options *given, bitsift_options *options);
/* The same for a new set, whose size they must also decide. */
bitsift_status bs_read_new_options(const bitsift_options *given, bitsift_options *options);
/* The same for an import, which makes only one structure and reads the size from its data. */
bitsift_status bs_read_options_as(bitsift_structure structure, const bitsift_options *given,
                                  bitsift_options *options);

/* The fields that the options decide. The others are zero. */
bitsift_info bs_describe_options(const bitsift_options *options);
/* For a set that compares texts, once its structure has filled in the info. */
void bs_describe_texts(const struct bs_comparison *comparison, bitsift_info *info);
/* Copies as much as the caller's struct has room for. */
void bs_write_info(const bitsift_info *info, bitsift_info *callers);

#endif
