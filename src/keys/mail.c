/* Host names and mail addresses. */
#include "keys/keys.h"

#include "base/status.h"

#include <idn2.h>
#include <string.h>

enum {
    MAX_HOST = 253,
    MAX_LABEL = 63,
    MAX_LOCAL_PART = 256, /* four times the standard's, as real senders pass that */
    MAX_UNICODE_HOST = 4 * (MAX_HOST + 1),
};

static bool is_ascii(const char *text, size_t size) {
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)text[i] >= 0x80)
            return false;
    return true;
}

/* `out` has room for MAX_HOST bytes. */
static bitsift_status copy_ascii_host(const char *host, size_t size, char *out, size_t *out_size) {
    if (size && host[size - 1] == '.')
        size--;
    if (size > MAX_HOST)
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

static bitsift_status copy_host(const char *host, size_t size, char *out, size_t *out_size) {
    if (is_ascii(host, size))
        return copy_ascii_host(host, size, out, out_size);
    if (size > MAX_UNICODE_HOST || memchr(host, '\0', size))
        return BITSIFT_ERROR_KEY;
    uint8_t unicode[MAX_UNICODE_HOST + 1], *ascii;
    memcpy(unicode, host, size);
    unicode[size] = '\0';
    int result = idn2_lookup_u8(unicode, &ascii, IDN2_NFC_INPUT | IDN2_NONTRANSITIONAL);
    if (result != IDN2_OK)
        return result == IDN2_MALLOC ? BITSIFT_ERROR_MEMORY : BITSIFT_ERROR_KEY;
    bitsift_status status = copy_ascii_host((char *)ascii, strlen((char *)ascii), out, out_size);
    idn2_free(ascii);
    return status;
}

/* Where the host starts: after the last '@', or at 0. */
static size_t host_start(bitsift_key line) {
    size_t start = line.size;
    while (start && ((const char *)line.data)[start - 1] != '@')
        start--;
    return start;
}

/* Loose on purpose, but it refuses a display name, a URL, or several addresses on one line. */
static bool is_local_part(const char *text, size_t size) {
    bool is_quoted = size >= 2 && text[0] == '"' && text[size - 1] == '"';
    for (size_t i = 0; i < size; i++)
        if ((unsigned char)text[i] < ' ' || (!is_quoted && strchr(" \"<>@,;:", text[i])))
            return false;
    return size <= MAX_LOCAL_PART;
}

bitsift_status bs_normalise_domain(bitsift_key line, struct bs_scratch *scratch, bitsift_key *key) {
    const char *text = line.data;
    size_t host = host_start(line);
    if (host && !is_local_part(text, host - 1))
        return BITSIFT_ERROR_KEY;
    key->data = scratch->local;
    return copy_host(text + host, line.size - host, scratch->local, &key->size);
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
        char longer[MAX_HOST];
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
                                     bitsift_key *name) {
    size_t start = host_start(sender);
    bitsift_key host =
        start ? (bitsift_key){(const char *)sender.data + start, sender.size - start} : sender;
    host = bs_trim(bs_without_comment(host));
    name->data = scratch->local;
    bitsift_status status = copy_host(host.data, host.size, scratch->local, &name->size);
    if (status != BITSIFT_ERROR_KEY)
        return status;
    BS_TRY(copy_valid_parent(host.data, host.size, scratch->local, &name->size));
    return bs_is_numeric_name(*name) ? BITSIFT_ERROR_KEY : BITSIFT_OK;
}

static size_t count_dots(bitsift_key name) {
    size_t dots = 0;
    for (size_t i = 0; i < name.size; i++)
        dots += ((const char *)name.data)[i] == '.';
    return dots;
}

const char *bitsift_key_caution(bitsift_key_kind kind, const void *key, size_t size) {
    if (kind != BITSIFT_KEYS_DOMAIN)
        return NULL;
    bitsift_key line = bs_trim(bs_without_comment((bitsift_key){key, size}));
    if (host_start(line))
        return "stands for its whole domain";
    if (line.size && ((const char *)line.data)[line.size - 1] == '.')
        line.size--;
    if (bs_is_numeric_name(line) && count_dots(line) != 3)
        return "matches only itself, not the addresses of a network";
    return NULL;
}

bitsift_status bs_normalise_email(bitsift_key line, struct bs_scratch *scratch, bitsift_key *key) {
    _Static_assert(MAX_LOCAL_PART + 1 + MAX_HOST <= sizeof scratch->local, "an address must fit");
    const char *text = line.data;
    size_t host = host_start(line), host_size;
    if (host < 2 || !is_local_part(text, host - 1))
        return BITSIFT_ERROR_KEY;
    for (size_t i = 0; i < host; i++)
        scratch->local[i] = bs_to_lower(text[i]);
    BS_TRY(copy_host(text + host, line.size - host, scratch->local + host, &host_size));
    *key = (bitsift_key){scratch->local, host + host_size};
    return BITSIFT_OK;
}
