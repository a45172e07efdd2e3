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

/* Writes the scheme, the host and the port. The path starts at `*path` in the URL. */
static size_t write_origin(bitsift_key url, size_t scheme, size_t *path, char *out) {
    const char *text = url.data;
    size_t host = scheme + 3, end = host;
    for (; end < url.size && text[end] != '/' && text[end] != '?'; end++)
        if (text[end] == '@')
            host = end + 1;
    size_t port = end;
    while (port > host && bs_is_digit(text[port - 1]))
        port--;
    *path = end;

    memcpy(out, text, end);
    lower_case(out, 0, scheme);
    lower_case(out, host, end);
    bool drops_port = port > host && is_port_colon(text + host, port - 1 - host) &&
                      is_default_port(out, scheme, text + port, end - port);
    return drops_port ? port - 1 : end;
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
    bitsift_key fragment = line, url = bs_take_until(&fragment, '#'), rest = bs_trim(url);
    size_t size = 0;
    if (scheme) {
        size_t path_start;
        size = write_origin(rest, scheme, &path_start, out);
        rest = (bitsift_key){(const char *)rest.data + path_start, rest.size - path_start};
        if (!bs_starts_with(rest, "/"))
            out[size++] = '/';
    }
    BS_TRY(append_rest(normaliser, rest, out, &size));
    bool is_route = bs_starts_with(fragment, "!") || bs_starts_with(fragment, "/");
    bool keeps_route = is_route && normaliser->flags & BITSIFT_KEEP_ROUTES;
    if (keeps_route || (!scheme && url.size < line.size)) {
        out[size++] = '#';
        size = append(out, size, fragment);
    }
    *key = (bitsift_key){out, size};
    return BITSIFT_OK;
}
