/* Hosts files, whose lines are an address and the names that lead to it. */
#include "keys/rules/rules.h"

bool bs_is_own_name(bitsift_key name) {
    bs_skip_last(&name, '.');
    return !bs_has_byte(name, '.') || bs_is_numeric_name(name) ||
           bs_is_word(name, "localhost.localdomain") ||
           bs_is_word(name, "localhost4.localdomain4") ||
           bs_is_word(name, "localhost6.localdomain6");
}

static bool parse_ip_address(bitsift_key text, struct bs_network *address) {
    if (bs_is_word(text, "0"))
        text = (bitsift_key){"0.0.0.0", strlen("0.0.0.0")};
    bitsift_key without_zone = bs_take_until(&text, '%');
    return bs_parse_network(without_zone, address) && address->prefix_bits == address->address_bits;
}

static bool leads_nowhere(const struct bs_network *address) {
    static const uint8_t zeros[15] = {0};
    if (address->address_bits == 32)
        return address->bytes[0] == 0 || address->bytes[0] == 127;
    return memcmp(address->bytes, zeros, sizeof zeros) == 0 && address->bytes[15] <= 1;
}

bool bs_leads_nowhere(bitsift_key text) {
    struct bs_network address;
    return parse_ip_address(text, &address) && leads_nowhere(&address);
}

static bool are_all_keys(bitsift_key_kind kind, bitsift_rule rule) {
    bitsift_key name;
    while (bitsift_next_rule_key(&rule, &name))
        if (!bs_rule_for_name((struct bs_rule_target){kind, NULL}, rule.effect, name, false)
                 .unread.size)
            return false;
    return true;
}

bitsift_rule bs_read_hosts_line(bitsift_key_kind kind, bitsift_key line) {
    struct bs_network address;
    if (!parse_ip_address(bs_take_word(&line), &address) || line.size == 0)
        return bs_without_keys(BITSIFT_RULE_NONE);
    bitsift_rule rule = {
        .effect = BITSIFT_RULE_BLOCKS, .unread = bs_take_until(&line, '#'), .separator = ' '};
    bitsift_rule trial = rule;
    bitsift_key name;
    if (!bitsift_next_rule_key(&trial, &name)) {
        /* In "192.0.2.1 spammer" it is the address that is meant, but the line does not say so. */
        bool is_own_line =
            leads_nowhere(&address) || kind != BITSIFT_KEYS_ACCESS || address.bytes[0] >= 0xfe;
        return bs_without_keys(is_own_line ? BITSIFT_RULE_KEYLESS : BITSIFT_RULE_NONE);
    }
    if (!are_all_keys(kind, rule))
        return bs_without_keys(BITSIFT_RULE_NONE);
    /* Debian gives the machine's own name this address. */
    static const uint8_t own_address[] = {127, 0, 1, 1};
    bool is_own_address = address.address_bits == 32 && memcmp(address.bytes, own_address, 4) == 0;
    return leads_nowhere(&address) && !is_own_address ? rule
                                                      : bs_without_keys(BITSIFT_RULE_LEFT_OUT);
}
