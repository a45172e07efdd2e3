#include "options/options.h"

#include "bitsift_protocol.h"
#include "common/abilities.h"
#include "common/url_rules.h"
#include "options/values.h"

#include <stdio.h>

static const char *layout_name(unsigned layout) {
    unsigned passed = 0;
    for (unsigned structure = 0; bitsift_structure_name(structure); structure++) {
        if (!has_abilities(structure, BITSIFT_IS_LAYOUT))
            continue;
        if (passed == layout)
            return bitsift_structure_name(structure);
        passed++;
    }
    return NULL;
}

static const char *import_format_name(unsigned format) {
    return format < BITSIFT_FORMAT_COUNT ? bitsift_formats[format].name : NULL;
}

static const char *export_format_name(unsigned format) {
    return format < BITSIFT_REDISBLOOM_FORMAT ? bitsift_formats[format].name : NULL;
}

const char *operation_name(unsigned operation) {
    static const char *const names[] = {"or", "and", "xor", "andnot"};
    return operation <= BITSIFT_ANDNOT ? names[operation] : NULL;
}

#define FIELD(member)                                                                              \
    { offsetof(struct job, member), sizeof((struct job *)0)->member }

const struct option_spec option_specs[OPTION_COUNT] = {
#define ROW(id, ...) [OPT_##id] = {__VA_ARGS__},
#include "options/option_table.h"
#undef ROW
};

const struct option_spec *first_option(option_mask options) {
    enum option_id id = 0;
    while (!has_option(options, id))
        id++;
    return &option_specs[id];
}

option_mask options_in(unsigned groups) {
    option_mask options = 0;
    for (unsigned id = 0; id < OPTION_COUNT; id++)
        if (option_specs[id].group & groups)
            options |= (option_mask)1 << id;
    return options;
}

struct phrase option_phrase(const struct option_spec *option) {
    struct phrase phrase;
    if (option->name)
        snprintf(phrase.text, sizeof phrase.text, "--%s", option->name);
    else
        snprintf(phrase.text, sizeof phrase.text, "-%c", option->letter);
    return phrase;
}
