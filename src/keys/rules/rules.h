/* What the formats of blocklists share. Each has a file, and lists.c tells them apart.
 *
 * A set blocks a whole domain, its subdomains alone, or nothing. So a rule for less than that, such
 * as for one path or for third-party requests, is left out: to widen it would block sites that the
 * list's author did not. */
#ifndef BS_RULES_H
#define BS_RULES_H

#include "keys/keys.h"
#include "keys/network.h"

struct bs_rule_target {
    bitsift_key_kind kind;
    char *room; /* for keys that do not stand in the line; without it, their rules are left out */
};

/* A rule cancels another that has the same key and the same spelling, which is not 0. */
enum bs_spelling {
    BS_ADBLOCK = 1,
    BS_EXCEPTION = 2,
    BS_FIRST_BAR = 4,
    BS_SECOND_BAR = 8,
    BS_LAST_BAR = 16,
    BS_IMPORTANT = 32,
    BS_ALL = 64,
    BS_REDIRECTION = 128,
};

static inline bitsift_rule bs_without_keys(bitsift_rule_effect effect) {
    return (bitsift_rule){.effect = effect};
}

static inline bitsift_rule bs_with_key(bitsift_rule_effect effect, bitsift_key key) {
    return (bitsift_rule){.effect = effect, .unread = key};
}

static inline bitsift_rule bs_invalid_rule(const char *why) {
    return bs_with_key(BITSIFT_RULE_INVALID, (bitsift_key){why, strlen(why)});
}

/* ---- keys.c ---- */

bitsift_key bs_take_word(bitsift_key *text);
/* The words end with NULL. */
bool bs_is_one_of(bitsift_key word, const char *const *words);

bool bs_is_key_for(bitsift_key_use use, bitsift_key_kind kind, bitsift_key text);
/* A host's name alone, with any number of labels, or an IP address. */
bool bs_is_name(bitsift_key_kind kind, bitsift_key text);

/* The rule for a name, or with `is_for_subdomains` for those alone. It is left out if that is no
 * name. A key that has to be written starts the room, and is at most three bytes longer. */
bitsift_rule bs_rule_for_name(struct bs_rule_target target, bitsift_rule_effect effect,
                              bitsift_key name, bool is_for_subdomains);

/* ---- hosts.c ---- */

/* A name that leads to any other address is sent somewhere, and not blocked. */
bool bs_leads_nowhere(bitsift_key address);
/* Hosts files also name the machine itself. A name without a dot is always such a one. */
bool bs_is_own_name(bitsift_key name);
bitsift_rule bs_read_hosts_line(bitsift_key_kind kind, bitsift_key line);

/* ---- Each of these takes a trimmed line without its comment. ---- */

bitsift_rule bs_read_dnsmasq_line(struct bs_rule_target target, bitsift_key line);
bitsift_rule bs_read_unbound_line(struct bs_rule_target target, bitsift_key line);

bitsift_rule bs_read_access_line(struct bs_rule_target target, bitsift_key line);
bool bs_is_access_line(bitsift_key line);
bool bs_is_negated_entry(bitsift_key line);
/* Whether the line is an action alone, and so the rest of the entry `pattern`. */
bool bs_is_action(bitsift_key line);
bitsift_rule bs_read_late_action(struct bs_rule_target target, bitsift_key pattern,
                                 bitsift_key line);

bitsift_rule bs_read_adblock_rule(struct bs_rule_target target, bitsift_key line);
bool bs_is_adblock_title(bitsift_key line);
/* Such a rule changes how a page looks, as "example.org##.banner" does. */
bool bs_is_cosmetic(bitsift_key line);

/* ---- zone.c, which takes whole lines ---- */

bool bs_starts_zone(bitsift_key line);
bitsift_rule bs_read_zone_line(bitsift_rule_reader *reader, struct bs_rule_target target,
                               bitsift_key line);
/* Takes a record's time to live and class, and gives its type. */
bitsift_key bs_take_record_type(bitsift_key *record);

#endif
