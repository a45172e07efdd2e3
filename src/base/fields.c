/* The one list of a set's options, and the one list of what is told of a set. The library checks
 * options by them, and the tool, the module and Python read and write both structs through them. */
#include "bitsift.h"

#include <string.h>

#define PLACE(owner, member) .offset = offsetof(owner, member), .size = sizeof(((owner *)0)->member)
#define OPTION(member) PLACE(bitsift_options, member)
#define INFO(member) PLACE(bitsift_info, member)

#define NUMBER .type = BITSIFT_FIELD_NUMBER
#define SEED .type = BITSIFT_FIELD_SEED
#define RATE .type = BITSIFT_FIELD_RATE
#define WORD(function) .type = BITSIFT_FIELD_WORD, .word = (function)
#define BOOLEAN .type = BITSIFT_FIELD_BOOLEAN
#define AGE .type = BITSIFT_FIELD_AGE
#define FLAG(bit) BOOLEAN, .flag = (bit)

/* clang-format off */
static const bitsift_field option_fields[] = {
    {"structure",  OPTION(structure),  WORD(bitsift_structure_name)},
    {"keys",       OPTION(keys),       WORD(bitsift_key_kind_name)},
    {"bits",       OPTION(bits),       NUMBER, .needs = BITSIFT_MATCHES_GUAVA},
    {"hashes",     OPTION(hashes),     NUMBER, .needs = BITSIFT_MATCHES_GUAVA},
    {"funnel",     OPTION(funnel),     WORD(bitsift_funnel_name), .needs = BITSIFT_MATCHES_GUAVA},
    {"capacity",   OPTION(capacity),   NUMBER, .needs = BITSIFT_HAS_RATE},
    {"error_rate", OPTION(error_rate), RATE, .needs = BITSIFT_HAS_RATE},
    {"max_bytes",  OPTION(max_bytes),  NUMBER},
    {"seed",       OPTION(seed),       SEED, .needs = BITSIFT_HAS_SEED},
    {"growth",     OPTION(growth),     NUMBER, .needs = BITSIFT_ADDS_STAGES},
    {"grow",       OPTION(flags),      FLAG(BITSIFT_NO_GROW), .needs = BITSIFT_HAS_RATE,
                                       .is_inverted = true},
    {"guess",      OPTION(flags),      FLAG(BITSIFT_CAPACITY_GUESS), .needs = BITSIFT_HAS_RATE},
    {"ignore_case",   OPTION(flags),   FLAG(BITSIFT_IGNORE_CASE), .needs = BITSIFT_HAS_RATE},
    {"sort_query",    OPTION(flags),   FLAG(BITSIFT_SORT_QUERY), .needs = BITSIFT_HAS_RATE},
    {"drop_tracking", OPTION(flags),   FLAG(BITSIFT_DROP_TRACKING), .needs = BITSIFT_HAS_RATE},
    {"keep_routes",   OPTION(flags),   FLAG(BITSIFT_KEEP_ROUTES), .needs = BITSIFT_HAS_RATE},
    {"window",      OPTION(window),      AGE, .needs = BITSIFT_FORGETS},
    {"window_keys", OPTION(window_keys), NUMBER, .needs = BITSIFT_FORGETS},
    {"refresh",     OPTION(flags),       FLAG(BITSIFT_REFRESH), .needs = BITSIFT_FORGETS},
    {"drop_routes", OPTION(flags),       FLAG(BITSIFT_DROP_ROUTES), .needs = BITSIFT_HAS_RATE},
    {"any_line",    OPTION(flags),       FLAG(BITSIFT_ANY_LINE), .needs = BITSIFT_HAS_RATE},
    {"preset_rate", OPTION(flags),       FLAG(BITSIFT_PRESET_RATE), .needs = BITSIFT_HAS_RATE},
    {"near",         OPTION(flags),      FLAG(BITSIFT_NEAR), .needs = BITSIFT_HAS_RATE},
    {"similarity",   OPTION(similarity), RATE, .needs = BITSIFT_HAS_RATE},
    {"paragraphs",   OPTION(flags),      FLAG(BITSIFT_PARAGRAPHS), .needs = BITSIFT_HAS_RATE},
    {"ngram",        OPTION(ngram),      NUMBER, .needs = BITSIFT_HAS_RATE},
    {"overlap",      OPTION(overlap),    RATE, .needs = BITSIFT_HAS_RATE},
    {"compact_runs", OPTION(flags),      FLAG(BITSIFT_COMPACT_RUNS), .needs = BITSIFT_HAS_RATE},
};

/* A new field goes last, as a client of the module may read them by position. */
static const bitsift_field info_fields[] = {
    {"structure",        INFO(structure),          WORD(bitsift_structure_name)},
    {"keys",             INFO(keys),               WORD(bitsift_key_kind_name)},
    {"funnel",           INFO(funnel),             WORD(bitsift_funnel_name),
                                                   .needs = BITSIFT_MATCHES_GUAVA},
    {"seed",             INFO(seed),               SEED, .needs = BITSIFT_HAS_SEED},
    {"error_rate",       INFO(error_rate),         RATE, .needs = BITSIFT_HAS_RATE},
    {"count",            INFO(count),              NUMBER, .adds_up = true},
    {"capacity",         INFO(capacity),           NUMBER, .adds_up = true,
                                                   .needs = BITSIFT_HAS_RATE},
    {"initial_capacity", INFO(initial_capacity),   NUMBER, .adds_up = true,
                                                   .needs = BITSIFT_HAS_RATE},
    {"bytes",            INFO(bytes),              NUMBER, .adds_up = true},
    {"max_bytes",        INFO(max_bytes),          NUMBER, .adds_up = true},
    {"allowed",          INFO(allowed),            NUMBER, .adds_up = true,
                                                   .needs = BITSIFT_HAS_RATE},
    {"stages",           INFO(stages),             NUMBER, .needs = BITSIFT_HAS_RATE},
    {"lines",            INFO(lines),              NUMBER, .needs = BITSIFT_HAS_RATE},
    {"hashes",           INFO(hashes),             NUMBER, .needs = BITSIFT_HAS_RATE},
    {"growth",           INFO(growth),             NUMBER, .needs = BITSIFT_ADDS_STAGES},
    {"grows",            INFO(flags),              FLAG(BITSIFT_NO_GROW), .is_inverted = true},
    {"overfilled",       INFO(is_overfilled),      BOOLEAN, .needs = BITSIFT_HAS_RATE},
    {"count_estimated",  INFO(is_count_estimated), BOOLEAN},
    {"old_stages",       INFO(old_stages),         NUMBER, .needs = BITSIFT_HAS_RATE},
    {"fingerprint_bits", INFO(fingerprint_bits),   NUMBER, .needs = BITSIFT_COUNTS_COPIES},
    {"repeats",          INFO(repeats),            NUMBER, .adds_up = true,
                                                   .needs = BITSIFT_COUNTS_COPIES},
    {"ignore_case",      INFO(flags), FLAG(BITSIFT_IGNORE_CASE),   .needs = BITSIFT_HAS_RATE},
    {"sort_query",       INFO(flags), FLAG(BITSIFT_SORT_QUERY),    .needs = BITSIFT_HAS_RATE},
    {"drop_tracking",    INFO(flags), FLAG(BITSIFT_DROP_TRACKING), .needs = BITSIFT_HAS_RATE},
    {"keep_routes",      INFO(flags), FLAG(BITSIFT_KEEP_ROUTES),   .needs = BITSIFT_HAS_RATE},
    {"window",           INFO(window),             AGE, .needs = BITSIFT_FORGETS},
    {"window_keys",      INFO(window_keys),        NUMBER, .adds_up = true,
                                                   .needs = BITSIFT_FORGETS},
    {"refresh",          INFO(flags),              FLAG(BITSIFT_REFRESH), .needs = BITSIFT_FORGETS},
    {"time",             INFO(time),               NUMBER, .needs = BITSIFT_FORGETS},
    {"imported_stages",     INFO(imported_stages),     NUMBER, .needs = BITSIFT_IS_IMPORTED},
    {"imported_error_rate", INFO(imported_error_rate), RATE, .needs = BITSIFT_IS_IMPORTED},
    {"drop_routes",      INFO(flags), FLAG(BITSIFT_DROP_ROUTES),   .needs = BITSIFT_HAS_RATE},
    {"any_line",         INFO(flags), FLAG(BITSIFT_ANY_LINE),      .needs = BITSIFT_HAS_RATE},
    {"unchosen_rate",    INFO(unchosen_rate),      RATE, .needs = BITSIFT_HAS_RATE},
    {"guess",            INFO(flags), FLAG(BITSIFT_CAPACITY_GUESS), .needs = BITSIFT_HAS_RATE},
    {"near",             INFO(flags), FLAG(BITSIFT_NEAR),           .needs = BITSIFT_HAS_RATE},
    {"similarity",       INFO(similarity),         RATE, .needs = BITSIFT_HAS_RATE},
    {"bands",            INFO(bands),              NUMBER, .needs = BITSIFT_HAS_RATE},
    {"rows",             INFO(rows),               NUMBER, .needs = BITSIFT_HAS_RATE},
    {"paragraphs",       INFO(flags), FLAG(BITSIFT_PARAGRAPHS),     .needs = BITSIFT_HAS_RATE},
    {"ngram",            INFO(ngram),              NUMBER, .needs = BITSIFT_HAS_RATE},
    {"overlap",          INFO(overlap),            RATE, .needs = BITSIFT_HAS_RATE},
    {"compact_runs",     INFO(flags), FLAG(BITSIFT_COMPACT_RUNS),   .needs = BITSIFT_HAS_RATE},
    {"shortest_match",   INFO(shortest_match),     NUMBER, .needs = BITSIFT_HAS_RATE},
};
/* clang-format on */

const bitsift_field *bitsift_option_field(size_t index) {
    return index < sizeof option_fields / sizeof *option_fields ? &option_fields[index] : NULL;
}

const bitsift_field *bitsift_info_field(size_t index) {
    return index < sizeof info_fields / sizeof *info_fields ? &info_fields[index] : NULL;
}

/* Both structs start with their own size. */
static bool has_member(const bitsift_field *field, const void *owner) {
    return field->offset + field->size <= *(const size_t *)owner;
}

/* A member of any width is the low bytes of a number, as the library is only for little-endian
 * machines. A rate travels in the same 64 bits. */
static uint64_t read_member(const bitsift_field *field, const void *owner) {
    uint64_t bits = 0;
    if (has_member(field, owner))
        memcpy(&bits, (const char *)owner + field->offset, field->size);
    return bits;
}

bitsift_value bitsift_get_field(const bitsift_field *field, const void *owner) {
    uint64_t bits = read_member(field, owner);
    if (!field->flag)
        return (bitsift_value){.number = bits};
    bool is_set = bits & field->flag;
    return (bitsift_value){.number = is_set != field->is_inverted};
}

static bool fits(const bitsift_field *field, bitsift_value value) {
    if (field->size < sizeof value.number && value.number >> 8 * field->size)
        return false;
    if (field->type == BITSIFT_FIELD_WORD)
        return field->word((unsigned)value.number) != NULL;
    return field->type != BITSIFT_FIELD_BOOLEAN || value.number <= 1;
}

bitsift_status bitsift_set_field(const bitsift_field *field, void *owner, bitsift_value value) {
    if (!has_member(field, owner) || !fits(field, value))
        return BITSIFT_ERROR_ARGUMENT;
    uint64_t bits = value.number;
    if (field->flag) {
        bits = read_member(field, owner) & ~(uint64_t)field->flag;
        if (value.number != field->is_inverted)
            bits |= field->flag;
    }
    memcpy((char *)owner + field->offset, &bits, field->size);
    return BITSIFT_OK;
}
