#include "common/url_rules.h"

#include "bitsift.h"

#include <stdio.h>

static const struct {
    const char *name;
    uint32_t flag;
} rules[] = {
    {"sort-query", BITSIFT_SORT_QUERY},   {"drop-tracking", BITSIFT_DROP_TRACKING},
    {"keep-routes", BITSIFT_KEEP_ROUTES}, {"drop-routes", BITSIFT_DROP_ROUTES},
    {"any-line", BITSIFT_ANY_LINE},
};

const char *url_rule_name(unsigned rule) {
    return rule < sizeof rules / sizeof *rules ? rules[rule].name : NULL;
}

uint32_t url_rule_flag(unsigned rule) {
    return rules[rule].flag;
}

struct phrase url_rules_phrase(uint32_t flags) {
    struct phrase phrase = {""};
    size_t size = 0;
    for (unsigned rule = 0; url_rule_name(rule); rule++)
        if (flags & url_rule_flag(rule))
            size += (size_t)snprintf(phrase.text + size, sizeof phrase.text - size, "%s%s",
                                     size ? "," : "", url_rule_name(rule));
    return phrase;
}
