/* The lines of published blocklists. The formats can be told apart line by line, but for AdBlock's
 * patterns, which may look like anything.
 *
 * A set blocks a whole domain or nothing. So a rule for less than that, such as for one path or for
 * third-party requests, is left out: to widen it would block sites that the list's author
 * did not. */
#include "base/memory.h"
#include "keys/keys.h"
#include "keys/network.h"

#include <string.h>

static bitsift_rule without_keys(bitsift_rule_effect effect) {
    return (bitsift_rule){.effect = effect};
}

static bitsift_rule with_key(bitsift_rule_effect effect, bitsift_key key) {
    return (bitsift_rule){.effect = effect, .unread = key};
}

static bool has_byte(bitsift_key text, char byte) {
    return text.size && memchr(text.data, byte, text.size);
}

static bool is_key(bitsift_key_kind kind, bitsift_key text) {
    struct bs_normaliser normaliser;
    bs_normaliser_init(&normaliser, kind, 0, &bs_default_allocator);
    bitsift_status status = bs_normalise(&normaliser, text, &text);
    bs_normaliser_release(&normaliser);
    return status == BITSIFT_OK;
}

/* A host name alone. An address would be a valid key too, and stand for its domain. */
static bool is_name(bitsift_key_kind kind, bitsift_key text) {
    return !has_byte(text, '@') && !has_byte(text, '#') && is_key(kind, text);
}

static bool skip_prefix(bitsift_key *text, const char *prefix) {
    if (!bs_starts_with(*text, prefix))
        return false;
    *text = (bitsift_key){(const char *)text->data + strlen(prefix), text->size - strlen(prefix)};
    return true;
}

static bitsift_key without_wildcard(bitsift_key name) {
    if (!skip_prefix(&name, "*."))
        skip_prefix(&name, ".");
    return name;
}

static bitsift_key take_word(bitsift_key *text) {
    *text = bs_trim(*text);
    const char *start = text->data;
    size_t size = 0;
    while (size < text->size && !bs_is_space(start[size]))
        size++;
    *text = (bitsift_key){start + size, text->size - size};
    return (bitsift_key){start, size};
}

/* ---- Hosts files and dnsmasq, whose rules have several names ---- */

/* Hosts files also name the machine itself. A name without a dot is always such a one. */
static bool is_own_name(bitsift_key name) {
    return !has_byte(name, '.') || bs_is_numeric_name(name) ||
           bs_is_word(name, "localhost.localdomain") ||
           bs_is_word(name, "localhost4.localdomain4") ||
           bs_is_word(name, "localhost6.localdomain6");
}

bool bitsift_next_rule_key(bitsift_rule *rule, bitsift_key *key) {
    while (rule->unread.size) {
        if (rule->separator == ' ') {
            *key = take_word(&rule->unread);
            if (!is_own_name(*key))
                return true;
        } else if (rule->separator == '/') {
            *key = without_wildcard(bs_take_until(&rule->unread, '/'));
            return true;
        } else {
            *key = rule->unread;
            rule->unread.size = 0;
            return true;
        }
    }
    return false;
}

static bool are_all_names(bitsift_key_kind kind, bitsift_rule rule) {
    bitsift_key name;
    while (bitsift_next_rule_key(&rule, &name))
        if (!is_name(kind, name))
            return false;
    return true;
}

static bool parse_ip_address(bitsift_key text, struct bs_network *address) {
    if (bs_is_word(text, "0"))
        text = (bitsift_key){"0.0.0.0", strlen("0.0.0.0")};
    bitsift_key without_zone = bs_take_until(&text, '%');
    return bs_parse_network(without_zone, address) && address->prefix_bits == address->address_bits;
}

/* A name that leads to any other address is sent somewhere, and not blocked. */
static bool leads_nowhere(const struct bs_network *address) {
    static const uint8_t zeros[15] = {0};
    if (address->address_bits == 32)
        return address->bytes[0] == 0 || address->bytes[0] == 127;
    return memcmp(address->bytes, zeros, sizeof zeros) == 0 && address->bytes[15] <= 1;
}

static bitsift_rule read_hosts_line(bitsift_key_kind kind, const struct bs_network *address,
                                    bitsift_key names) {
    bitsift_rule rule = {
        .effect = BITSIFT_RULE_BLOCKS, .unread = bs_take_until(&names, '#'), .separator = ' '};
    bitsift_rule trial = rule;
    bitsift_key name;
    if (!bitsift_next_rule_key(&trial, &name)) {
        /* In "192.0.2.1 spammer" it is the address that is meant, but the line does not say so. */
        bool is_own_line =
            leads_nowhere(address) || kind != BITSIFT_KEYS_ACCESS || address->bytes[0] >= 0xfe;
        return without_keys(is_own_line ? BITSIFT_RULE_EMPTY : BITSIFT_RULE_NONE);
    }
    if (!are_all_names(kind, rule))
        return without_keys(BITSIFT_RULE_NONE);
    /* Debian gives the machine's own name this address. */
    static const uint8_t own_address[] = {127, 0, 1, 1};
    bool is_own_address =
        address->address_bits == 32 && memcmp(address->bytes, own_address, 4) == 0;
    return leads_nowhere(address) && !is_own_address ? rule : without_keys(BITSIFT_RULE_LEFT_OUT);
}

/* `text` is NAME/NAME/TARGET. */
static bitsift_rule read_dnsmasq_line(bitsift_key_kind kind, bitsift_key text,
                                      bool target_is_server) {
    const char *start = text.data, *slash = memrchr(start, '/', text.size);
    if (!slash)
        return without_keys(BITSIFT_RULE_NONE);
    bitsift_rule rule = {.unread = {start, (size_t)(slash - start)}, .separator = '/'};
    bitsift_key target = {slash + 1, text.size - rule.unread.size - 1};
    struct bs_network address;
    bool is_default = bs_is_word(target, "#"); /* the usual servers, or else the null address */
    bool is_null = is_default || (parse_ip_address(target, &address) && leads_nowhere(&address));
    if (target.size == 0 || (is_null && !target_is_server))
        rule.effect = BITSIFT_RULE_BLOCKS;
    else if (is_default)
        rule.effect = BITSIFT_RULE_ALLOWS;
    bool fits = rule.effect && rule.unread.size && are_all_names(kind, rule);
    return fits ? rule : without_keys(BITSIFT_RULE_LEFT_OUT);
}

/* ---- Postfix ---- */

static bool is_one_of(bitsift_key word, const char *const *words) {
    for (; *words; words++)
        if (bs_is_word(word, *words))
            return true;
    return false;
}

static bool is_refusing_code(bitsift_key word) {
    const char *text = word.data;
    return word.size == 3 && (text[0] == '4' || text[0] == '5') && bs_is_digit(text[1]) &&
           bs_is_digit(text[2]);
}

/* Postfix takes a number alone for OK. Here it is no action, as it is more often a count. */
static bitsift_rule_effect effect_of_action(bitsift_key text) {
    static const char *const blocking[] = {"reject", "defer", "discard", NULL};
    static const char *const allowing[] = {"ok", "relay", "permit", "dunno", NULL};
    static const char *const others[] = {"hold", "filter", "redirect", "prepend",
                                         "bcc",  "warn",   "info",     NULL};
    bitsift_key action = take_word(&text);
    if (is_one_of(action, blocking) || (is_refusing_code(action) && take_word(&text).size))
        return BITSIFT_RULE_BLOCKS;
    if (is_one_of(action, allowing))
        return BITSIFT_RULE_ALLOWS;
    bool is_conditional = bs_starts_with(action, "defer_if_") ||
                          bs_starts_with(action, "reject_") || bs_starts_with(action, "permit_");
    return is_conditional || is_one_of(action, others) ? BITSIFT_RULE_LEFT_OUT : BITSIFT_RULE_NONE;
}

static bitsift_rule read_access_line(bitsift_key_kind kind, bitsift_key pattern,
                                     bitsift_rule_effect effect) {
    bitsift_key written = pattern;
    if (!has_byte(pattern, '@'))
        pattern = without_wildcard(pattern);
    if (!is_key(BITSIFT_KEYS_ACCESS, pattern))
        return without_keys(BITSIFT_RULE_NONE);
    bool fits = kind == BITSIFT_KEYS_ACCESS ||
                (is_name(kind, pattern) && !bitsift_key_caution(kind, pattern.data, pattern.size));
    /* An exception for the subdomains alone must not free the domain itself. */
    bool would_widen = effect == BITSIFT_RULE_ALLOWS && pattern.size < written.size;
    if (!fits || would_widen || effect == BITSIFT_RULE_LEFT_OUT)
        return without_keys(BITSIFT_RULE_LEFT_OUT);
    return with_key(effect, pattern);
}

/* As in "!10.0.0.0/8 REJECT", which is for all that lies outside the network. */
static bool is_negated_entry(bitsift_key line) {
    bitsift_key pattern = take_word(&line);
    struct bs_network network;
    return skip_prefix(&pattern, "!") && bs_parse_network(pattern, &network) &&
           effect_of_action(line);
}

/* An indented line goes on with the one before, so "  OK" is not the domain "ok". But "info" is a
 * real domain, and so may "reject_me.example" be. */
static bool is_continued_action(bitsift_key line) {
    if (line.size == 0 || !bs_is_space(*(const char *)line.data))
        return false;
    bitsift_key rest = line, first = take_word(&rest);
    return !has_byte(first, '.') && !has_byte(first, '@') && !bs_is_word(first, "info") &&
           effect_of_action(line);
}

/* ---- AdBlock ---- */

static bool is_adblock_title(bitsift_key line) {
    return bs_starts_with(line, "[adblock") || bs_starts_with(line, "[adguard") ||
           bs_starts_with(line, "[ublock");
}

static bool starts_as_adblock_rule(bitsift_key line) {
    return bs_starts_with(line, "|") || bs_starts_with(line, "@@");
}

bool bitsift_starts_adblock_list(const void *line, size_t size) {
    bitsift_key text = bs_trim((bitsift_key){line, size});
    bool is_comment =
        bs_starts_with(text, "!") && !is_key(BITSIFT_KEYS_ACCESS, text) && !is_negated_entry(text);
    return is_comment || is_adblock_title(text) || bs_starts_with(text, "||") ||
           bs_starts_with(text, "@@|");
}

/* Such a rule changes how a page looks, as "example.org##.banner" does. */
static bool is_cosmetic(bitsift_key line) {
    bs_take_until(&line, '#');
    bool has_marker = skip_prefix(&line, "#") || skip_prefix(&line, "@#") ||
                      skip_prefix(&line, "?#") || skip_prefix(&line, "$#") ||
                      skip_prefix(&line, "%#");
    return has_marker && line.size && !bs_starts_with(line, "#") && !bs_starts_with(line, " ");
}

/* Only ||NAME^ is a whole domain. Of the options, only two do not narrow it. */
static bitsift_rule read_adblock_rule(bitsift_key_kind kind, bitsift_key line) {
    bool is_exception = skip_prefix(&line, "@@");
    if (!skip_prefix(&line, "||") || !has_byte(line, '^'))
        return without_keys(BITSIFT_RULE_LEFT_OUT);
    bitsift_key name = bs_take_until(&line, '^');
    if (!is_exception)
        skip_prefix(&name, "*.");
    skip_prefix(&line, "|");
    bool is_whole = line.size == 0 || bs_is_word(line, "$important") || bs_is_word(line, "$all");
    if (!is_whole || !is_name(BITSIFT_KEYS_DOMAIN, name) || !is_key(kind, name))
        return without_keys(BITSIFT_RULE_LEFT_OUT);
    return with_key(is_exception ? BITSIFT_RULE_ALLOWS : BITSIFT_RULE_BLOCKS, name);
}

static bool is_letter_or_digit(char c) {
    return bs_is_letter(c) || bs_is_digit(c);
}

/* The blockers that read both kinds of list take "ads.example" for a domain, but not "-ads.js". */
static bitsift_rule read_adblock_pattern(bitsift_key_kind kind, bitsift_key line) {
    skip_prefix(&line, "*.");
    const char *text = line.data;
    bool is_domain = has_byte(line, '.') && is_letter_or_digit(text[0]) &&
                     is_letter_or_digit(text[line.size - 1]) && is_name(kind, line);
    return is_domain ? with_key(BITSIFT_RULE_BLOCKS, line) : without_keys(BITSIFT_RULE_LEFT_OUT);
}

/* ---- Any line ---- */

/* For a line of several words. */
static bitsift_rule read_words(bitsift_key_kind kind, bitsift_key first, bitsift_key rest) {
    bitsift_rule_effect effect = effect_of_action(rest);
    if (effect)
        return read_access_line(kind, first, effect);
    /* Lists of networks have such comments. */
    if (kind == BITSIFT_KEYS_ACCESS && bs_starts_with(bs_trim(rest), ";") && is_key(kind, first))
        return with_key(BITSIFT_RULE_BLOCKS, first);
    struct bs_network address;
    if (parse_ip_address(first, &address))
        return read_hosts_line(kind, &address, rest);
    return without_keys(BITSIFT_RULE_NONE);
}

/* For a line that is no plain key, and has lost its comment. */
static bitsift_rule read_any_format(bitsift_key_kind kind, bitsift_key line) {
    if (starts_as_adblock_rule(line))
        return read_adblock_rule(kind, line);
    if (skip_prefix(&line, "address=/"))
        return read_dnsmasq_line(kind, line, false);
    if (skip_prefix(&line, "local=/") || skip_prefix(&line, "server=/"))
        return read_dnsmasq_line(kind, line, true);
    bitsift_key first = take_word(&line);
    return line.size ? read_words(kind, first, line) : without_keys(BITSIFT_RULE_NONE);
}

bitsift_rule bitsift_read_rule(bitsift_key_kind kind, bool is_in_adblock_list, const void *line,
                               size_t size) {
    if (!bs_is_blocklist_kind(kind))
        return without_keys(BITSIFT_RULE_NONE);
    bitsift_key whole = bs_trim((bitsift_key){line, size});
    bitsift_key text = bs_trim(bs_without_comment(whole)), domain = text;
    if (text.size == 0) {
        bool is_rule = is_in_adblock_list && is_cosmetic(whole);
        return without_keys(is_rule ? BITSIFT_RULE_LEFT_OUT : BITSIFT_RULE_EMPTY);
    }
    if (is_continued_action((bitsift_key){line, size}) || is_negated_entry(text))
        return without_keys(BITSIFT_RULE_LEFT_OUT);
    if (skip_prefix(&domain, "*@") && is_name(kind, domain))
        return with_key(BITSIFT_RULE_BLOCKS, domain);
    if (!is_in_adblock_list && is_key(kind, text))
        return without_keys(BITSIFT_RULE_NONE);
    if (bs_starts_with(text, "!") || is_adblock_title(text) ||
        (kind == BITSIFT_KEYS_ACCESS && bs_starts_with(text, ";")))
        return without_keys(BITSIFT_RULE_EMPTY);

    bitsift_rule rule = read_any_format(kind, text);
    if (rule.effect)
        return rule;
    if (is_in_adblock_list)
        return read_adblock_pattern(kind, text);
    if (is_name(kind, without_wildcard(text)))
        return with_key(BITSIFT_RULE_BLOCKS, without_wildcard(text));
    return without_keys(is_cosmetic(text) ? BITSIFT_RULE_LEFT_OUT : BITSIFT_RULE_NONE);
}
