/* The words of --url-rule. */
#ifndef COMMON_URL_RULES_H
#define COMMON_URL_RULES_H

#include "common/names.h"
#include "common/phrases.h"

name_function url_rule_name;
uint32_t url_rule_flag(unsigned rule);

/* Those among a set's flags, with commas between. */
struct phrase url_rules_phrase(uint32_t flags);

#endif
