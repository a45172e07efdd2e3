/* Text that is no key itself but has one in it, which a lookup then goes by. A URL's host is found
 * as a browser finds it, since a link that is to get past a blocklist is written for one. */
#include "keys/keys.h"

static int value_of_hex_digit(char c) {
    if (bs_is_digit(c))
        return c - '0';
    return bs_is_letter(c) && bs_to_lower(c) <= 'f' ? bs_to_lower(c) - 'a' + 10 : -1;
}

static bitsift_key without_escapes(bitsift_key text, char *room) {
    if (text.size > BS_MAX_UNICODE_HOST || !bs_has_byte(text, '%'))
        return text;
    const char *bytes = text.data;
    size_t size = 0;
    for (size_t i = 0; i < text.size; i++) {
        int high = bytes[i] == '%' && i + 2 < text.size ? value_of_hex_digit(bytes[i + 1]) : -1;
        int low = high < 0 ? -1 : value_of_hex_digit(bytes[i + 2]);
        room[size++] = (char)(low < 0 ? bytes[i] : high * 16 + low);
        i += low < 0 ? 0 : 2;
    }
    return (bitsift_key){room, size};
}

/* Says whether there was one. */
static bool skip_port(bitsift_key *host) {
    bitsift_key rest = *host;
    while (rest.size && bs_is_digit(((const char *)rest.data)[rest.size - 1]))
        rest.size--;
    if (!bs_skip_last(&rest, ':'))
        return false;
    *host = rest;
    return true;
}

/* Whether it could be a host, though perhaps not a valid one. */
static bool is_one_host(bitsift_key host) {
    if (bs_starts_with(host, "[") && bs_skip_last(&host, ']'))
        return bs_size_before(host, " \t,;") == host.size;
    return host.size && bs_size_before(host, " \t,;|:\"<>@/") == host.size;
}

static bool skip_scheme(bitsift_key *text) {
    bitsift_key rest = *text;
    if (bs_skip_prefix(&rest, "http:") || bs_skip_prefix(&rest, "https:")) {
        size_t with_slashes = rest.size;
        while (bs_skip_prefix(&rest, "/") || bs_skip_prefix(&rest, "\\"))
            continue;
        if (rest.size == with_slashes)
            return false;
    } else {
        rest = bs_text_from(rest, bs_size_before(rest, "/ \t,;|\"@?#"));
        bool is_after_scheme = rest.size == text->size || ((const char *)rest.data)[-1] == ':';
        if (!is_after_scheme || !bs_skip_prefix(&rest, "//"))
            return false;
    }
    *text = rest;
    return true;
}

static bool find_host(bitsift_key text, char *room, bitsift_key *host) {
    bool has_scheme = skip_scheme(&text);
    /* A '/' is allowed in a mail address, so without a scheme an '@' makes it one. */
    if (!has_scheme && bs_has_byte(text, '@'))
        return false;
    text = bs_trim(bs_without_comment(text));
    *host = (bitsift_key){text.data, bs_size_before(text, has_scheme ? "/\\?#" : "/?")};
    /* Otherwise "N/A" and "10.0.0.0/8" would be URLs. */
    bool has_path = host->size < text.size && bs_has_byte(*host, '.') && !bs_is_numeric_name(*host);
    *host = bs_text_from(*host, bs_host_start(*host));
    bool has_port = skip_port(host);
    *host = without_escapes(*host, room);
    return (has_scheme || has_port || has_path) && is_one_host(*host);
}

/* Whether one of these bytes stands outside quotes. */
static bool has_unquoted(bitsift_key text, const char *bytes) {
    for (bool is_quoted = false; text.size; is_quoted = !is_quoted) {
        bitsift_key part = bs_take_until(&text, '"');
        if (!is_quoted && bs_size_before(part, bytes) < part.size)
            return true;
    }
    return false;
}

bool bs_is_one_sender(bitsift_key text) {
    size_t start = bs_host_start(text);
    bitsift_key user = {text.data, start};
    bitsift_key host = bs_trim(bs_without_comment(bs_text_from(text, start)));
    return start && !has_unquoted(user, ",;\t") && is_one_host(host);
}

static bool find_bracketed_address(bitsift_key text, bitsift_key *address) {
    const char *opening = bs_skip_last(&text, '>') ? memrchr(text.data, '<', text.size) : NULL;
    if (!opening)
        return false;
    bitsift_key name = {text.data, (size_t)(opening - (const char *)text.data)};
    *address = bs_trim(bs_text_from(text, name.size + 1));
    bool follows_another =
        has_unquoted(name, "<>") || (has_unquoted(name, "@") && has_unquoted(name, ",;\t"));
    return !follows_another && bs_is_one_sender(*address);
}

static bool find_linked_address(bitsift_key text, char *room, bitsift_key *address) {
    if (!bs_skip_prefix(&text, "mailto:"))
        return false;
    *address = without_escapes(bs_take_until(&text, '?'), room);
    return bs_is_one_sender(*address);
}

bool bs_unwrap(bitsift_key_kind kind, bitsift_key text, char *room, bitsift_key *inner) {
    text = bs_trim(text);
    return (bs_is_blocklist_kind(kind) && find_host(text, room, inner)) ||
           find_linked_address(text, room, inner) || find_bracketed_address(text, inner) ||
           find_bracketed_address(bs_trim(bs_without_comment(text)), inner);
}
