#include "common/url_rules.h"

#include "bitsift.h"

#include <stdio.h>

const char *url_rule_name(unsigned rule) {
    static const char *const names[] = {"sort-query", "drop-tracking", "keep-routes"};
    return rule < sizeof names / sizeof *names ? names[rule] : NULL;
}

struct phrase url_rules_phrase(uint32_t flags) {
    struct phrase phrase = {""};
    size_t size = 0;
    for (unsigned rule = 0; url_rule_name(rule); rule++)
        if (flags & (uint32_t)BITSIFT_SORT_QUERY << rule)
            size += (size_t)snprintf(phrase.text + size, sizeof phrase.text - size, "%s%s",
                                     size ? "," : "", url_rule_name(rule));
    return phrase;
}
