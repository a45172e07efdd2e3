/* A URL's normal form. It makes only those changes that never turn two different pages into one
 * key, unless the set has URL rules. It uses no full URL parser, as those reject real URLs and take
 * many times as long as all the rest of a dedup. */
#include "keys/keys.h"

#include "base/status.h"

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

/* A list may have text beside its URLs, such as a title or further columns. That must not be taken
 * for a part of a URL, or distinct lines would become one key. */
static bool spares_text(const struct bs_normaliser *normaliser) {
    return !(normaliser->flags & (BITSIFT_ANY_LINE | BITSIFT_DROP_ROUTES));
}

static bool has_space(bitsift_key line) {
    for (size_t i = 0; i < line.size; i++)
        if (bs_is_space(((const char *)line.data)[i]))
            return true;
    return false;
}

static bool ends_column(char c) {
    return bs_is_space(c) || c == ',' || c == ';' || c == '|';
}

/* Writes the scheme, the host, the port and the path's first slash if that is missing, and moves
 * `url` on to the path. Writes nothing if text that is to be spared follows the host. */
static size_t write_origin(bitsift_key *url, size_t scheme, bool may_have_text, char *out) {
    const char *text = url->data;
    size_t host = scheme + 3, end = host;
    for (; end < url->size && text[end] != '/' && text[end] != '?'; end++) {
        if (may_have_text && ends_column(text[end]))
            return 0;
        if (text[end] == '@')
            host = end + 1;
    }
    size_t port = end;
    while (port > host && bs_is_digit(text[port - 1]))
        port--;
    *url = (bitsift_key){text + end, url->size - end};

    memcpy(out, text, end);
    lower_case(out, 0, scheme);
    lower_case(out, host, end);
    bool drops_port = port > host && is_port_colon(text + host, port - 1 - host) &&
                      is_default_port(out, scheme, text + port, end - port);
    size_t size = drops_port ? port - 1 : end;
    if (!bs_starts_with(*url, "/"))
        out[size++] = '/';
    return size;
}

static size_t append(char *out, size_t size, bitsift_key piece) {
    memcpy(out + size, piece.data, piece.size);
    return size + piece.size;
}

static bool rewrites_query(const struct bs_normaliser *normaliser) {
    return normaliser->flags & (BITSIFT_SORT_QUERY | BITSIFT_DROP_TRACKING);
}

/* `rest` is the path and the query. */
static bitsift_status append_rest(struct bs_normaliser *normaliser, bitsift_key rest, char *out,
                                  size_t *size) {
    if (!rewrites_query(normaliser)) {
        *size = append(out, *size, rest);
        return BITSIFT_OK;
    }
    size_t query_size;
    *size = append(out, *size, bs_trim(bs_take_until(&rest, '?')));
    BS_TRY(bs_rewrite_query(normaliser, rest, out + *size, &query_size));
    *size += query_size;
    return BITSIFT_OK;
}

/* Without a scheme, as in a web server's log, only the rules for the query apply. */
bitsift_status bs_normalise_url(struct bs_normaliser *normaliser, bitsift_key line,
                                bitsift_key *key) {
    size_t scheme = scheme_size(line.data, line.size);
    *key = line;
    /* A key that is only a query could come to be empty. */
    if (!scheme && (!rewrites_query(normaliser) || bs_starts_with(line, "?")))
        return BITSIFT_OK;
    char *out = bs_scratch_reserve(&normaliser->normal, line.size + 1);
    if (!out)
        return BITSIFT_ERROR_MEMORY;
    bool has_text = spares_text(normaliser) && has_space(line);
    bitsift_key fragment = line, url = bs_take_until(&fragment, '#');
    bitsift_key rest = has_text ? url : bs_trim(url);
    size_t size = scheme ? write_origin(&rest, scheme, spares_text(normaliser), out) : 0;
    if (has_text)
        size = append(out, size, rest);
    else
        BS_TRY(append_rest(normaliser, rest, out, &size));
    bool is_route = bs_starts_with(fragment, "!") || bs_starts_with(fragment, "/");
    bool keeps_route = is_route && !(normaliser->flags & BITSIFT_DROP_ROUTES);
    if (url.size < line.size && (keeps_route || has_text || !scheme)) {
        out[size++] = '#';
        size = append(out, size, fragment);
    }
    *key = (bitsift_key){out, size};
    return BITSIFT_OK;
}
