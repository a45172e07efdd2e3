/* A URL's normal form. It makes only those changes that never turn two different pages into one
 * key. It uses no full URL parser, as those reject real URLs and take many times as long as all the
 * rest of a dedup. */
#include "keys/keys.h"

#include <string.h>

static bool is_scheme_char(char c) {
    return bs_is_letter(c) || bs_is_digit(c) || c == '+' || c == '-' || c == '.';
}

/* The length of the scheme in "scheme://", or 0. */
static size_t scheme_size(const char *text, size_t size) {
    size_t at = 0;
    while (at < size && is_scheme_char(text[at]))
        at++;
    return bs_is_letter(text[0]) && size - at >= 3 && memcmp(text + at, "://", 3) == 0 ? at : 0;
}

static bool is_default_port(const char *scheme, size_t scheme_length, const char *port,
                            size_t port_length) {
    static const char *const defaults[][2] = {
        {"http", "80"}, {"https", "443"}, {"ws", "80"}, {"wss", "443"}, {"ftp", "21"}};
    for (; port_length > 1 && *port == '0'; port_length--)
        port++;
    for (size_t i = 0; i < sizeof defaults / sizeof *defaults; i++)
        if (strlen(defaults[i][0]) == scheme_length && strlen(defaults[i][1]) == port_length &&
            !memcmp(defaults[i][0], scheme, scheme_length) &&
            !memcmp(defaults[i][1], port, port_length))
            return true;
    return port_length == 0;
}

/* A colon does not start a port if the host has an earlier one outside brackets. Taking that port
 * away would leave something that looks like another port. */
static bool is_port_colon(const char *host, size_t at) {
    return host[at] == ':' && ((at && host[at - 1] == ']') || !memchr(host, ':', at));
}

static void lower_case(char *text, size_t from, size_t to) {
    for (size_t i = from; i < to; i++)
        text[i] = bs_to_lower(text[i]);
}

bitsift_status bs_normalise_url(bitsift_key line, struct bs_scratch *scratch, bitsift_key *key) {
    const char *text = line.data;
    size_t scheme = scheme_size(text, line.size);
    *key = line;
    if (!scheme)
        return BITSIFT_OK;
    const char *fragment = memchr(text, '#', line.size);
    size_t size =
        fragment ? bs_trim((bitsift_key){text, (size_t)(fragment - text)}).size : line.size;
    size_t host = scheme + 3, path = host;
    for (; path < size && text[path] != '/' && text[path] != '?'; path++)
        if (text[path] == '@')
            host = path + 1;
    size_t port = path;
    while (port > host && bs_is_digit(text[port - 1]))
        port--;

    char *out = bs_scratch_reserve(scratch, size + 1);
    if (!out)
        return BITSIFT_ERROR_MEMORY;
    memcpy(out, text, path);
    lower_case(out, 0, scheme);
    lower_case(out, host, path);
    size_t end = path;
    if (port > host && is_port_colon(text + host, port - 1 - host) &&
        is_default_port(out, scheme, text + port, path - port))
        end = port - 1;
    if (path == size || text[path] != '/')
        out[end++] = '/';
    memcpy(out + end, text + path, size - path);
    *key = (bitsift_key){out, end + size - path};
    return BITSIFT_OK;
}
