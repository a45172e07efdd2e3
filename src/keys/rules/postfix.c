/* Postfix's access tables, whose entries are a pattern and an action. */
#include "keys/rules/rules.h"

static bool is_refusing_code(bitsift_key word) {
    const char *text = word.data;
    return word.size == 3 && (text[0] == '4' || text[0] == '5') && bs_is_digit(text[1]) &&
           bs_is_digit(text[2]);
}

/* Postfix takes a number alone for OK. Here it is no action, as it is more often a count. A word
 * with a dot is none either, as "reject_ads.example" is a name. */
static bitsift_rule_effect effect_of_action(bitsift_key text) {
    static const char *const blocking[] = {"reject", "defer", "discard", NULL};
    static const char *const allowing[] = {"ok", "relay", "permit", "dunno", NULL};
    static const char *const others[] = {"hold", "filter", "redirect", "prepend",
                                         "bcc",  "warn",   "info",     NULL};
    bitsift_key action = bs_take_word(&text);
    if (bs_has_byte(action, '.') || bs_has_byte(action, '@'))
        return BITSIFT_RULE_NONE;
    if (bs_is_one_of(action, blocking) || (is_refusing_code(action) && bs_take_word(&text).size))
        return BITSIFT_RULE_BLOCKS;
    if (bs_is_one_of(action, allowing))
        return BITSIFT_RULE_ALLOWS;
    bool is_conditional = bs_starts_with(action, "defer_if_") ||
                          bs_starts_with(action, "reject_") || bs_starts_with(action, "permit_");
    return is_conditional || bs_is_one_of(action, others) ? BITSIFT_RULE_LEFT_OUT
                                                          : BITSIFT_RULE_NONE;
}

static bool skip_wildcard(bitsift_key *pattern) {
    return !bs_has_byte(*pattern, '@') &&
           (bs_skip_prefix(pattern, ".") || bs_skip_prefix(pattern, "*.") ||
            bs_skip_prefix(pattern, BS_SUBDOMAINS_MARK));
}

static bitsift_rule read_entry(struct bs_rule_target target, bitsift_key pattern,
                               bitsift_rule_effect effect) {
    bool is_for_subdomains = skip_wildcard(&pattern);
    if (!bs_is_key_for(BITSIFT_TO_LOOK_UP, BITSIFT_KEYS_ACCESS, pattern))
        return bs_without_keys(BITSIFT_RULE_NONE);
    if (effect == BITSIFT_RULE_LEFT_OUT)
        return bs_without_keys(effect);
    if (!is_for_subdomains && bs_is_key_for(BITSIFT_TO_ADD, target.kind, pattern))
        return bs_with_key(effect, pattern);
    return bs_rule_for_name(target, effect, pattern, is_for_subdomains);
}

bitsift_rule bs_read_access_line(struct bs_rule_target target, bitsift_key line) {
    bitsift_key pattern = bs_take_word(&line);
    bitsift_rule_effect effect = effect_of_action(line);
    return effect ? read_entry(target, pattern, effect) : bs_without_keys(BITSIFT_RULE_NONE);
}

/* As in "!10.0.0.0/8 REJECT", which is for all that lies outside the network. */
bool bs_is_negated_entry(bitsift_key line) {
    struct bs_network network;
    return bs_skip_prefix(&line, "!") && line.size && !bs_is_space(*(const char *)line.data) &&
           bs_parse_network(bs_take_word(&line), &network) && effect_of_action(line);
}

bool bs_is_access_line(bitsift_key line) {
    return bs_read_access_line((struct bs_rule_target){BITSIFT_KEYS_ACCESS, NULL}, line).effect ||
           bs_is_negated_entry(line);
}

/* "info" alone is more likely the top-level domain. */
bool bs_is_action(bitsift_key line) {
    return effect_of_action(line) && !bs_is_word(line, "info");
}

/* The pattern stood alone on its line, so it has been read as a key to block. */
bitsift_rule bs_read_late_action(struct bs_rule_target target, bitsift_key pattern,
                                 bitsift_key line) {
    bitsift_rule_effect effect = effect_of_action(line);
    bitsift_key name = pattern;
    bool was_read_right = !skip_wildcard(&name) && bs_is_key_for(BITSIFT_TO_ADD, target.kind, name);
    if (!was_read_right || effect == BITSIFT_RULE_LEFT_OUT)
        return bs_invalid_rule("goes on with the line before, which was read alone; join the two");
    if (effect == BITSIFT_RULE_BLOCKS || !target.room)
        return bs_without_keys(BITSIFT_RULE_KEYLESS);
    return bs_with_key(effect, (bitsift_key){memcpy(target.room, name.data, name.size), name.size});
}
