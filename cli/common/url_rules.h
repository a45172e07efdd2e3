/* The words of --url-rule. */
#ifndef COMMON_URL_RULES_H
#define COMMON_URL_RULES_H

#include "common/names.h"
#include "common/phrases.h"

/* In the order of their flags, from BITSIFT_SORT_QUERY up. */
name_function url_rule_name;

/* Those among a set's flags, with commas between. */
struct phrase url_rules_phrase(uint32_t flags);

#endif
