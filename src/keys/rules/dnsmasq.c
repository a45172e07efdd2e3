/* The lines of dnsmasq's configuration that have the form OPTION=/NAME/NAME/TARGET. */
#include "keys/rules/rules.h"

static bitsift_rule_effect effect_of(bitsift_key destination, bool is_server) {
    bool is_default =
        bs_is_word(destination, "#"); /* the usual servers, or else the null address */
    if (destination.size == 0 || (!is_server && (is_default || bs_leads_nowhere(destination))))
        return BITSIFT_RULE_BLOCKS;
    return is_default ? BITSIFT_RULE_ALLOWS : BITSIFT_RULE_LEFT_OUT;
}

/* To dnsmasq, a dot before a name means nothing, and "*." means its subdomains alone. If any key
 * has to be written, all are. */
static bitsift_rule rule_for_names(struct bs_rule_target target, bitsift_rule_effect effect,
                                   bitsift_key names) {
    bitsift_rule as_given = {.effect = effect, .unread = names, .separator = '/'};
    bitsift_rule written = {.effect = effect, .unread = {target.room, 0}, .separator = '\n'};
    bool are_all_in_line = true;
    while (names.size) {
        bitsift_key name = bs_take_until(&names, '/');
        bool is_for_subdomains = bs_skip_prefix(&name, "*.");
        if (!is_for_subdomains)
            bs_skip_prefix(&name, ".");
        bitsift_rule rule = bs_rule_for_name(target, effect, name, is_for_subdomains);
        if (rule.effect != effect)
            return rule;
        are_all_in_line &= rule.unread.data == name.data;
        if (!target.room)
            continue;
        memmove(target.room, rule.unread.data, rule.unread.size);
        target.room[rule.unread.size] = '\n';
        target.room += rule.unread.size + 1;
        written.unread.size += rule.unread.size + 1;
    }
    return are_all_in_line ? as_given : written;
}

bitsift_rule bs_read_dnsmasq_line(struct bs_rule_target target, bitsift_key line) {
    bool is_server = bs_skip_prefix(&line, "local=/") || bs_skip_prefix(&line, "server=/");
    if (!is_server && !bs_skip_prefix(&line, "address=/"))
        return bs_without_keys(BITSIFT_RULE_NONE);
    const char *slash = memrchr(line.data, '/', line.size);
    if (!slash)
        return bs_without_keys(BITSIFT_RULE_NONE);
    bitsift_key names = {line.data, (size_t)(slash - (const char *)line.data)};
    bitsift_rule_effect effect = effect_of(bs_text_from(line, names.size + 1), is_server);
    if (effect == BITSIFT_RULE_LEFT_OUT || names.size == 0)
        return bs_without_keys(BITSIFT_RULE_LEFT_OUT);
    return rule_for_names(target, effect, names);
}
