#include "args/address.h"

#include "args/credentials.h"
#include "common/memory.h"
#include "common/messages.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEFAULT_PORT = 6379 };

static const char digits[] = "0123456789";

char *percent_decoded(const char *text, size_t size) {
    char *result = resize(NULL, size + 1), *out = result;
    for (size_t i = 0; i < size; i++) {
        char byte = text[i];
        bool is_escape = byte == '%' && i + 2 < size && isxdigit((unsigned char)text[i + 1]) &&
                         isxdigit((unsigned char)text[i + 2]);
        if (is_escape) {
            char hex[] = {text[i + 1], text[i + 2], '\0'};
            byte = (char)strtol(hex, NULL, 16);
            i += 2;
        }
        if (byte == '\0')
            die("a redis:// address cannot hold %%00");
        *out++ = byte;
    }
    *out = '\0';
    return result;
}

static bool starts_with(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

static bool asks_for_tls(const char *text) {
    return starts_with(text, "rediss://") || starts_with(text, "valkeys://");
}

bool is_address(const char *text) {
    return starts_with(text, "redis://") || starts_with(text, "valkey://") || asks_for_tls(text);
}

/* An empty value counts as none. */
static const char *given_or_variable(const char *given, const char *variable) {
    const char *value = given && given[0] ? given : getenv(variable);
    return value && value[0] ? value : NULL;
}

static int chosen_database(void) {
    const char *given = given_or_variable(NULL, "BITSIFT_REDIS_DB");
    if (!given)
        return 0;
    if (strspn(given, digits) != strlen(given) || strlen(given) > 9)
        die("BITSIFT_REDIS_DB must be the number of a database");
    return (int)strtol(given, NULL, 10);
}

/* Other clients choose the database with /2, /2/urls or /urls?db=2. */
static bool looks_like_a_database(const char *path) {
    size_t count = strspn(path, digits);
    bool starts_with_number = count > 0 && (!path[count] || strchr("/?", path[count]));
    return starts_with_number || strstr(path, "?db=") || strstr(path, "&db=");
}

static void warn_if_database_is_meant(const char *text, const char *path) {
    static const char *warned_of; /* a command parses its address more than once */
    if (text == warned_of || !looks_like_a_database(path))
        return;
    warning("%s: this is the key '%s' of database %d; only BITSIFT_REDIS_DB chooses the database",
            text, path, chosen_database());
    warned_of = text;
}

struct address parse_address(const char *text) {
    const char *host = strstr(text, "://") + 3, *slash = strchr(host, '/');
    struct credentials given = credentials_before(host);

    bool is_bracketed = host[0] == '['; /* an IPv6 address, which has colons of its own */
    if (is_bracketed)
        host++;
    size_t host_size = strcspn(host, is_bracketed ? "]/" : ":/");
    char *end = (char *)host + host_size;
    if (is_bracketed && *end == ']')
        end++;
    long port = DEFAULT_PORT;
    if (*end == ':' && isdigit((unsigned char)end[1]))
        port = strtol(end + 1, &end, 10);
    if (!host_size || end != slash || !slash[1] || port < 1 || port > 65535)
        die("%s: an address is redis://[USER:PASSWORD@]HOST:PORT/KEY, with an '@' in the key "
            "written as %%40",
            text);
    const char *path = slash + 1;
    warn_if_database_is_meant(text, path);
    return (struct address){.host = percent_decoded(host, host_size),
                            .key = percent_decoded(path, strlen(path)),
                            .port = (int)port,
                            .uses_tls = asks_for_tls(text),
                            .database = chosen_database(),
                            .user = given_or_variable(given.user, "BITSIFT_REDIS_USER"),
                            .password =
                                given_or_variable(given.password, "BITSIFT_REDIS_PASSWORD")};
}

void free_address(struct address *address) {
    free(address->host);
    free(address->key);
}
