/* The local zones and local data of unbound's configuration. A zone of the type "redirect" answers
 * with its local data. So it blocks, unless that data leads somewhere and cancels it. */
#include "keys/rules/rules.h"

static bitsift_key without_quotes(bitsift_key text) {
    bitsift_key inner = text;
    if (bs_skip_prefix(&inner, "\"") && bs_skip_last(&inner, '"'))
        return inner;
    inner = text;
    return bs_skip_prefix(&inner, "'") && bs_skip_last(&inner, '\'') ? inner : text;
}

static bitsift_rule read_zone(struct bs_rule_target target, bitsift_key text) {
    static const char *const blocking[] = {
        "deny",          "refuse",        "static",          "inform_deny", "always_deny",
        "always_refuse", "always_nodata", "always_nxdomain", "always_null", NULL};
    static const char *const redirecting[] = {"redirect", "inform_redirect", NULL};
    static const char *const allowing[] = {"transparent", "typetransparent", "always_transparent",
                                           NULL};
    static const char *const others[] = {"inform", "nodefault", "noview", "block_a", "ipset", NULL};
    bitsift_key name = without_quotes(bs_take_word(&text)), type = without_quotes(bs_trim(text));
    bs_skip_last(&name, '.');
    if (bs_is_one_of(type, allowing))
        return bs_rule_for_name(target, BITSIFT_RULE_ALLOWS, name, false);
    if (!bs_is_one_of(type, blocking) && !bs_is_one_of(type, redirecting))
        return bs_without_keys(bs_is_one_of(type, others) ? BITSIFT_RULE_LEFT_OUT
                                                          : BITSIFT_RULE_NONE);
    bitsift_rule rule = bs_rule_for_name(target, BITSIFT_RULE_BLOCKS, name, false);
    if (rule.unread.size && bs_is_one_of(type, redirecting))
        rule.spelling = BS_REDIRECTION;
    return rule;
}

static bitsift_rule read_data(struct bs_rule_target target, bitsift_key text) {
    bitsift_key record = without_quotes(text);
    if (record.size == text.size)
        return bs_without_keys(BITSIFT_RULE_NONE);
    bitsift_key name = bs_take_word(&record), type = bs_take_record_type(&record);
    bs_skip_last(&name, '.');
    if (!bs_is_word(type, "a") && !bs_is_word(type, "aaaa"))
        return bs_without_keys(BITSIFT_RULE_LEFT_OUT);
    bitsift_rule rule = bs_rule_for_name(target, BITSIFT_RULE_BLOCKS, name, false);
    if (bs_leads_nowhere(bs_take_word(&record)))
        return bs_is_own_name(name) ? bs_without_keys(BITSIFT_RULE_KEYLESS) : rule;
    rule.effect = BITSIFT_RULE_LEFT_OUT;
    rule.spelling = rule.unread.size ? BS_REDIRECTION : 0;
    return rule;
}

bitsift_rule bs_read_unbound_line(struct bs_rule_target target, bitsift_key line) {
    if (bs_skip_prefix(&line, "server:") && (line = bs_trim(line)).size == 0)
        return bs_without_keys(BITSIFT_RULE_KEYLESS);
    if (bs_skip_prefix(&line, "local-zone:"))
        return read_zone(target, line);
    if (bs_skip_prefix(&line, "local-data:"))
        return read_data(target, bs_trim(line));
    return bs_without_keys(BITSIFT_RULE_NONE);
}
