/* Reading blocklists as they are published: hosts files, AdBlock lists, wildcards, RPZ zones, the
 * configuration of dnsmasq and unbound, and Postfix's access tables. A rule is one line of such a
 * list, and docs/jobs/blocklists.md says what each means. Any thread may make these calls.
 *
 * Read each list with a reader of its own, and hold back the rules that bitsift_must_hold_rule
 * names. After the last list, give those to bitsift_cancel_rules. Then add the keys of the ones
 * that still block, and last allow the keys of the ones that allow. */
#ifndef BITSIFT_RULES_H
#define BITSIFT_RULES_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "keys.h"

typedef enum bitsift_rule_effect {
    BITSIFT_RULE_NONE = 0,     /* the line is no rule, but a plain key or an invalid one */
    BITSIFT_RULE_EMPTY = 1,    /* a blank line, a comment or a title */
    BITSIFT_RULE_BLOCKS = 2,   /* add its keys */
    BITSIFT_RULE_ALLOWS = 3,   /* allow its keys, once all the other keys have been added */
    BITSIFT_RULE_LEFT_OUT = 4, /* a set cannot hold it without changing what it means */
    BITSIFT_RULE_KEYLESS = 5,  /* an entry that gives no key, such as a line for localhost */
    BITSIFT_RULE_CANCELS = 6,  /* it turns another rule off */
    BITSIFT_RULE_INVALID = 7,  /* `unread` is a static English phrase that says why */
} bitsift_rule_effect;

typedef struct bitsift_rule {
    bitsift_rule_effect effect;
    bitsift_key unread; /* the text of its keys, which a copy of the rule may point elsewhere */
    char separator;     /* between those keys */
    uint8_t spelling;   /* which a rule shares with one that cancels it, or 0 if none can */
} bitsift_rule;

typedef struct bitsift_rule_name {
    uint8_t size;
    char text[255];
} bitsift_rule_name;

/* What the lines so far say about the next. It starts as all zeros, may be copied, and need not be
 * freed. Its fields are the library's own. */
typedef struct bitsift_rule_reader {
    uint8_t format, previous_line;
    bool is_in_brackets, has_absolute_origin, has_owner;
    bitsift_rule_name origin, apex, owner;
} bitsift_rule_reader;

#define BITSIFT_NAME_ROOM 260
#define BITSIFT_RULE_ROOM(size) (2 * (size) + BITSIFT_NAME_ROOM)

/* Reads a list's next line. The rule's `unread` lies in the line, or starts at `room`, which needs
 * BITSIFT_RULE_ROOM(size) bytes. Only lists of BITSIFT_KEYS_DOMAIN and BITSIFT_KEYS_ACCESS have
 * rules. With another key kind the effect is always BITSIFT_RULE_NONE. */
bitsift_rule bitsift_read_next_rule(bitsift_rule_reader *reader, bitsift_key_kind kind,
                                    const void *line, size_t size, char *room);

/* Gives the rule's next key, or false after the last. A rule that blocks or allows has at least one
 * key, and bitsift_add takes all of them. No other rule has any. */
bool bitsift_next_rule_key(bitsift_rule *rule, bitsift_key *key);

/* Whether the rule allows, cancels or can be cancelled, and so must wait for the lists' end. */
bool bitsift_must_hold_rule(const bitsift_rule *rule);

/* Gives BITSIFT_RULE_EMPTY to each rule that another of them cancels. It can fail only for want of
 * memory. */
bitsift_status bitsift_cancel_rules(bitsift_rule *rules, size_t count);

/* ---- A line by itself ---- */

/* Whether a list that starts with this line, which is not blank, is an AdBlock list. There a line
 * such as "-ad.js" is a pattern for URLs, though it has the form of a domain. */
bool bitsift_starts_adblock_list(const void *line, size_t size);

/* Reads a line apart from its list. The rule points into the line, and has one of the first five
 * effects. So it is left out if it cancels another, or if its keys do not stand in the line, as
 * with "||com^". An entry without a key is BITSIFT_RULE_EMPTY, and a zone's record is no rule. */
bitsift_rule bitsift_read_rule(bitsift_key_kind kind, bool is_in_adblock_list, const void *line,
                               size_t size);

#endif
