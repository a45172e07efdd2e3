/* AdBlock's rules, as browsers and AdGuard's DNS filters read them. */
#include "keys/rules/rules.h"

bool bs_is_adblock_title(bitsift_key line) {
    return bs_starts_with(line, "[adblock") || bs_starts_with(line, "[adguard") ||
           bs_starts_with(line, "[ublock");
}

bool bitsift_starts_adblock_list(const void *line, size_t size) {
    bitsift_key text = bs_trim((bitsift_key){line, size});
    bool is_comment = bs_starts_with(text, "!") &&
                      !bs_is_key_for(BITSIFT_TO_LOOK_UP, BITSIFT_KEYS_ACCESS, text) &&
                      !bs_is_negated_entry(text);
    return is_comment || bs_is_adblock_title(text) || bs_starts_with(text, "||") ||
           bs_starts_with(text, "@@|");
}

bool bs_is_cosmetic(bitsift_key line) {
    bs_take_until(&line, '#');
    bool has_marker = bs_skip_prefix(&line, "#") || bs_skip_prefix(&line, "@#") ||
                      bs_skip_prefix(&line, "?#") || bs_skip_prefix(&line, "$#") ||
                      bs_skip_prefix(&line, "%#");
    return has_marker && line.size && !bs_starts_with(line, "#") && !bs_starts_with(line, " ");
}

/* False if one of them narrows the rule, as all but these do. */
static bool read_options(bitsift_key options, unsigned *spelling, bitsift_rule_effect *effect) {
    while (options.size) {
        bitsift_key option = bs_take_until(&options, ',');
        if (bs_is_word(option, "important"))
            *spelling |= BS_IMPORTANT;
        else if (bs_is_word(option, "all"))
            *spelling |= BS_ALL;
        else if (bs_is_word(option, "badfilter"))
            *effect = BITSIFT_RULE_CANCELS;
        else
            return false;
    }
    return true;
}

static bool is_letter_or_digit(char c) {
    return bs_is_letter(c) || bs_is_digit(c);
}

/* The blockers that read both kinds of list take "ads.example" for a domain, but not "-ads.js". */
static bool is_plain_domain(bitsift_key pattern) {
    const char *text = pattern.data;
    return bs_has_byte(pattern, '.') && is_letter_or_digit(text[0]) &&
           is_letter_or_digit(text[pattern.size - 1]);
}

/* A pattern is a whole name only if it is anchored at both ends: by "||" or '|' at the start, and
 * by '^' or '|' at the end. */
bitsift_rule bs_read_adblock_rule(struct bs_rule_target target, bitsift_key line) {
    bitsift_key name = bs_take_until(&line, '$');
    unsigned spelling = BS_ADBLOCK;
    spelling |= bs_skip_prefix(&name, "@@") ? BS_EXCEPTION : 0;
    spelling |= bs_skip_prefix(&name, "|") ? BS_FIRST_BAR : 0;
    spelling |= bs_skip_prefix(&name, "|") ? BS_SECOND_BAR : 0;
    bool has_wildcard = bs_skip_prefix(&name, "*."), is_anchored = spelling & BS_FIRST_BAR,
         is_whole;
    if (is_anchored) {
        spelling |= bs_skip_last(&name, '|') ? BS_LAST_BAR : 0;
        is_whole = bs_skip_last(&name, '^') || spelling & BS_LAST_BAR;
    } else {
        is_whole = !(spelling & BS_EXCEPTION) && is_plain_domain(name);
    }
    bitsift_rule_effect effect =
        spelling & BS_EXCEPTION ? BITSIFT_RULE_ALLOWS : BITSIFT_RULE_BLOCKS;
    if (!is_whole || !read_options(line, &spelling, &effect) ||
        (is_anchored && !bs_is_name(BITSIFT_KEYS_DOMAIN, name)))
        return bs_without_keys(BITSIFT_RULE_LEFT_OUT);
    bitsift_rule rule = bs_rule_for_name(target, effect, name, has_wildcard && is_anchored);
    rule.spelling = rule.unread.size ? (uint8_t)spelling : 0;
    return rule;
}
