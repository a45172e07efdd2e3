/* Host names, mail addresses, and the entries of an access list. */
#include "keys/keys.h"

#include "base/status.h"
#include "keys/network.h"

#include <idn2.h>
#include <string.h>

enum { MAX_LABEL = 63 };

static bool is_ascii(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)text[i] >= 0x80)
            return false;
    return true;
}

/* `out` has room for BS_MAX_HOST bytes. */
static bitsift_status copy_ascii_host(const char *host, size_t size, char *out, size_t *out_size) {
    if (size && host[size - 1] == '.')
        size--;
    if (size > BS_MAX_HOST)
        return BITSIFT_ERROR_KEY;
    size_t label = 0; /* the length of the label so far */
    for (size_t i = 0; i < size; i++) {
        char c = bs_to_lower(host[i]);
        out[i] = c;
        bool is_name_char = bs_is_letter(c) || bs_is_digit(c) || c == '-' || c == '_';
        if (c == '.' && label > 0)
            label = 0;
        else if (is_name_char && label < MAX_LABEL)
            label++;
        else
            return BITSIFT_ERROR_KEY;
    }
    *out_size = size;
    return label ? BITSIFT_OK : BITSIFT_ERROR_KEY;
}

/* Appends the xn-- form to `out`, which has room for BS_MAX_UNICODE_HOST bytes. Returns a result of
 * libidn2. */
static int append_encoded(bitsift_key name, int flags, char *out, size_t *size) {
    uint8_t unicode[BS_MAX_UNICODE_HOST + 1], *ascii;
    memcpy(unicode, name.data, name.size);
    unicode[name.size] = '\0';
    int result = idn2_lookup_u8(unicode, &ascii, IDN2_NFC_INPUT | flags);
    if (result != IDN2_OK)
        return result;
    size_t length = strlen((char *)ascii);
    if (*size + length < BS_MAX_UNICODE_HOST) {
        memcpy(out + *size, ascii, length);
        *size += length;
    } else {
        result = IDN2_TOO_BIG_DOMAIN;
    }
    idn2_free(ascii);
    return result;
}

/* IDNA2008 forbids symbols, but names with them exist, and browsers open them. Only the older rules
 * take them. Those also change some letters, so they get only the labels that need them. */
static int encode_with_symbols(bitsift_key host, char *out, size_t *size) {
    while (host.size) {
        bitsift_key label = bs_take_until(&host, '.');
        int result = append_encoded(label, IDN2_NONTRANSITIONAL, out, size);
        if (result == IDN2_DISALLOWED)
            result = append_encoded(label, IDN2_TRANSITIONAL, out, size);
        if (result != IDN2_OK)
            return result;
        out[(*size)++] = '.';
    }
    return IDN2_OK;
}

static bitsift_status copy_host(const char *host, size_t size, char *out, size_t *out_size) {
    if (is_ascii(host, size))
        return copy_ascii_host(host, size, out, out_size);
    if (size > BS_MAX_UNICODE_HOST || memchr(host, '\0', size))
        return BITSIFT_ERROR_KEY;
    bitsift_key name = {host, size};
    char ascii[BS_MAX_UNICODE_HOST];
    size_t ascii_size = 0;
    int result = append_encoded(name, IDN2_NONTRANSITIONAL, ascii, &ascii_size);
    if (result == IDN2_DISALLOWED)
        result = encode_with_symbols(name, ascii, &ascii_size);
    if (result != IDN2_OK)
        return result == IDN2_MALLOC ? BITSIFT_ERROR_MEMORY : BITSIFT_ERROR_KEY;
    return copy_ascii_host(ascii, ascii_size, out, out_size);
}

size_t bs_host_start(bitsift_key line) {
    const char *at = line.size ? memrchr(line.data, '@', line.size) : NULL;
    return at ? (size_t)(at + 1 - (const char *)line.data) : 0;
}

/* Loose on purpose, but it refuses a display name, a URL, or several addresses on one line. */
static bool is_local_part(const char *text, size_t size) {
    bool is_quoted = size >= 2 && text[0] == '"' && text[size - 1] == '"';
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)text[i] < ' ' || (!is_quoted && strchr(" \"<>@,;:", text[i])))
            return false;
    return size <= BS_MAX_LOCAL_PART;
}

static bitsift_status copy_subdomains_entry(bitsift_key name, char *out, size_t *out_size) {
    bitsift_key host = {out + BS_SUBDOMAINS_MARK_SIZE, 0};
    memcpy(out, BS_SUBDOMAINS_MARK, BS_SUBDOMAINS_MARK_SIZE);
    BS_TRY(copy_host(name.data, name.size, out + BS_SUBDOMAINS_MARK_SIZE, &host.size));
    *out_size = BS_SUBDOMAINS_MARK_SIZE + host.size;
    return bs_is_numeric_name(host) ? BITSIFT_ERROR_KEY : BITSIFT_OK;
}

bitsift_status bs_normalise_domain(bitsift_key line, struct bs_scratch *scratch, bitsift_key *key) {
    const char *text = line.data;
    size_t host = bs_host_start(line);
    if (host && !is_local_part(text, host - 1))
        return BITSIFT_ERROR_KEY;
    key->data = scratch->local;
    if (!host && bs_skip_prefix(&line, BS_SUBDOMAINS_MARK))
        return copy_subdomains_entry(line, scratch->local, &key->size);
    if (host || !bs_skip_prefix(&line, "."))
        return copy_host(text + host, line.size - host, scratch->local, &key->size);
    /* Only a name that needs the dot may have it. Before any other, its meaning depends on the
     * list. */
    BS_TRY(copy_host(line.data, line.size, scratch->local, &key->size));
    return !bs_has_byte(*key, '.') || bs_is_numeric_name(*key) ? BITSIFT_OK : BITSIFT_ERROR_KEY;
}

bool bs_is_numeric_name(bitsift_key name) {
    const char *text = name.data;
    size_t start = name.size;
    while (start && bs_is_digit(text[start - 1]))
        start--;
    return start < name.size && (start == 0 || text[start - 1] == '.');
}

/* IDNA also takes three full stops of East Asian scripts for a dot. */
static bool follows_dot(const char *host, size_t at) {
    static const char *const dots[] = {".", "\xe3\x80\x82", "\xef\xbc\x8e", "\xef\xbd\xa1"};
    for (size_t i = 0; i < sizeof dots / sizeof *dots; i++) {
        size_t size = strlen(dots[i]);
        if (at >= size && memcmp(host + at - size, dots[i], size) == 0)
            return true;
    }
    return false;
}

/* Copies the longest parent of the host that is a valid name. It searches from the right, so that
 * the length of a valid name bounds the work. */
static bitsift_status copy_valid_parent(const char *host, size_t size, char *out,
                                        size_t *out_size) {
    bitsift_status found = BITSIFT_ERROR_KEY;
    for (size_t start = size; start-- > 1;) {
        if (!follows_dot(host, start))
            continue;
        char longer[BS_MAX_HOST];
        size_t longer_size;
        bitsift_status status = copy_host(host + start, size - start, longer, &longer_size);
        if (status < 0)
            return status == BITSIFT_ERROR_KEY ? found : status;
        memcpy(out, longer, longer_size);
        *out_size = longer_size;
        found = BITSIFT_OK;
    }
    return found;
}

bitsift_status bs_find_sender_domain(bitsift_key sender, struct bs_scratch *scratch,
                                     bitsift_key *name, bool *is_whole) {
    size_t start = bs_host_start(sender);
    bitsift_key host = bs_trim(bs_without_comment(bs_text_from(sender, start)));
    name->data = scratch->local;
    bitsift_status status = copy_host(host.data, host.size, scratch->local, &name->size);
    *is_whole = status == BITSIFT_OK;
    if (status != BITSIFT_ERROR_KEY)
        return status;
    /* What ends a path or a query is no parent. */
    if (!start && bs_size_before(host, "/?") < host.size)
        return BITSIFT_ERROR_KEY;
    BS_TRY(copy_valid_parent(host.data, host.size, scratch->local, &name->size));
    return bs_is_numeric_name(*name) ? BITSIFT_ERROR_KEY : BITSIFT_OK;
}

/* Copies the user and the '@', which end at `host`. */
static bitsift_status copy_user(const char *text, size_t host, char *out) {
    if (host < 2 || !is_local_part(text, host - 1))
        return BITSIFT_ERROR_KEY;
    for (size_t i = 0; i < host; i++)
        out[i] = bs_to_lower(text[i]);
    return BITSIFT_OK;
}

bitsift_status bs_normalise_email(bitsift_key line, struct bs_scratch *scratch, bitsift_key *key) {
    _Static_assert(BS_MAX_LOCAL_PART + 1 + BS_MAX_HOST <= sizeof scratch->local,
                   "an address must fit");
    const char *text = line.data;
    size_t host = bs_host_start(line), host_size;
    BS_TRY(copy_user(text, host, scratch->local));
    BS_TRY(copy_host(text + host, line.size - host, scratch->local + host, &host_size));
    *key = (bitsift_key){scratch->local, host + host_size};
    return BITSIFT_OK;
}

bitsift_status bs_normalise_access(bitsift_key line, struct bs_scratch *scratch, bitsift_key *key) {
    size_t host = bs_host_start(line);
    struct bs_network network;
    if (bs_is_word(line, "<>")) { /* Postfix's key for the sender of a bounce */
        *key = line;
        return BITSIFT_OK;
    }
    if (host == line.size) {
        *key = (bitsift_key){scratch->local, host};
        return copy_user(line.data, host, scratch->local);
    }
    if (host > 1)
        return bs_normalise_email(line, scratch, key);
    /* A domain's name goes first only because it is the more common. */
    bitsift_status status = bs_normalise_domain(line, scratch, key);
    if (status == BITSIFT_ERROR_MEMORY || (status == BITSIFT_OK && !bs_is_numeric_name(*key)))
        return status;
    if (!bs_parse_network(line, &network))
        return BITSIFT_ERROR_KEY;
    *key = bs_format_network(&network, scratch->local);
    return BITSIFT_OK;
}
