/* Reading blocklists as they are published: hosts files, AdBlock lists, wildcards, dnsmasq's
 * configuration and Postfix's access tables. A rule is one line of such a list, and
 * docs/blocklists.md says what each means. Any thread may make these calls. */
#ifndef BITSIFT_RULES_H
#define BITSIFT_RULES_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "keys.h"

typedef enum bitsift_rule_effect {
    BITSIFT_RULE_NONE = 0,     /* the line is no rule, but a plain key or an invalid one */
    BITSIFT_RULE_EMPTY = 1,    /* a blank line, a comment, a title, or a line for localhost */
    BITSIFT_RULE_BLOCKS = 2,   /* add its keys */
    BITSIFT_RULE_ALLOWS = 3,   /* allow its keys, once all the other keys have been added */
    BITSIFT_RULE_LEFT_OUT = 4, /* a set cannot hold it without changing what it means */
} bitsift_rule_effect;

typedef struct bitsift_rule {
    bitsift_rule_effect effect;
    bitsift_key unread; /* these two are for bitsift_next_rule_key */
    char separator;
} bitsift_rule;

/* Whether a list that starts with this line, which is not blank, is an AdBlock list. There a line
 * such as "-ad.js" is a pattern for URLs, though it has the form of a domain. */
bool bitsift_starts_adblock_list(const void *line, size_t size);

/* Only lists of BITSIFT_KEYS_DOMAIN and BITSIFT_KEYS_ACCESS have rules. With another key kind the
 * effect is always BITSIFT_RULE_NONE. The rule points into the line. */
bitsift_rule bitsift_read_rule(bitsift_key_kind kind, bool is_in_adblock_list, const void *line,
                               size_t size);

/* Gives the rule's next key, or false after the last. A rule that blocks or allows has at least one
 * key, and all of them are valid. */
bool bitsift_next_rule_key(bitsift_rule *rule, bitsift_key *key);

#endif
