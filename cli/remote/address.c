#include "remote/address.h"

#include "report.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { DEFAULT_PORT = 6379 };

static struct credentials {
    struct credentials *next;
    const char *host; /* where the address went on after them */
    char *user, *password;
} * hidden;

/* Undoes %XX escapes. */
static char *decoded(const char *text, size_t size) {
    char *result = resize(NULL, size + 1), *out = result;
    for (size_t i = 0; i < size; i++) {
        bool is_escape = text[i] == '%' && i + 2 < size && isxdigit((unsigned char)text[i + 1]) &&
                         isxdigit((unsigned char)text[i + 2]);
        *out++ =
            is_escape ? (char)strtol((char[]){text[i + 1], text[i + 2], '\0'}, NULL, 16) : text[i];
        i += is_escape ? 2 : 0;
        if (!out[-1])
            die("a redis:// address cannot hold %%00");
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

static void hide_in(char *word) {
    /* The last '@', so that a password with a raw '@' or '/' is hidden whole too. */
    char *start = strstr(word, "://") + 3, *at = strrchr(start, '@');
    if (!at)
        return;
    const char *colon = memchr(start, ':', (size_t)(at - start)), *user_end = colon ? colon : at;
    struct credentials *found = resize(NULL, sizeof *found);
    *found = (struct credentials){hidden, start, decoded(start, (size_t)(user_end - start)),
                                  colon ? decoded(colon + 1, (size_t)(at - colon - 1)) : NULL};
    hidden = found;
    size_t rest = strlen(at + 1), cut = (size_t)(at + 1 - start);
    memmove(start, at + 1, rest);
    memset(start + rest, 0, cut);
}

/* As -k, -qk or --key. */
static bool takes_a_key(const char *word) {
    return !strcmp(word, "--key") ||
           (word[0] == '-' && !strcmp(word + 1 + strspn(word + 1, "cqvz"), "k"));
}

/* Of any scheme, since a mistyped one still carries a real password. It may be joined to an option,
 * even a misspelt one; but a key is data, whatever it looks like. */
static bool has_url(const char *word) {
    bool is_joined_key = word[0] == '-' &&
                         (!strncmp(word, "--key=", 6) || word[1 + strspn(word + 1, "cqvz")] == 'k');
    return strstr(word, "://") && !is_joined_key;
}

/* A path has "://" in it too, if a folder's name ends in a colon. */
static bool is_path(const char *word) {
    const char *value = word[0] == '-' && strchr(word, '=') ? strchr(word, '=') + 1 : word;
    const char *gap = strstr(value, "://");
    if (!gap || is_address(value))
        return false;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(gap + 1 - value), value);
    return access(folder, F_OK) == 0;
}

void hide_credentials(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (!takes_a_key(argv[i - 1]) && has_url(argv[i]) && !is_path(argv[i]))
            hide_in(argv[i]);
}

static const char *first_of(const char *given, const char *variable) {
    const char *value = given && given[0] ? given : getenv(variable);
    return value && value[0] ? value : NULL;
}

static const char digits[] = "0123456789";

/* As other clients' /2, /2/urls and /urls?db=2. */
static bool looks_like_a_database(const char *path) {
    size_t count = strspn(path, digits);
    return (count && (!path[count] || strchr("/?", path[count]))) || strstr(path, "?db=") ||
           strstr(path, "&db=");
}

static int chosen_database(void) {
    const char *given = first_of(NULL, "BITSIFT_REDIS_DB");
    if (given && (given[strspn(given, digits)] || strlen(given) > 9))
        die("BITSIFT_REDIS_DB must be the number of a database");
    return given ? (int)strtol(given, NULL, 10) : 0;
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
    if (asks_for_tls(text))
        die("%s: TLS is not supported; connect through a local tunnel", text);
    const char *host = strstr(text, "://") + 3, *slash = strchr(host, '/');
    struct credentials given = {0};
    for (const struct credentials *each = hidden; each; each = each->next)
        given = each->host == host ? *each : given;

    bool is_bracketed = host[0] == '[';
    host += is_bracketed;
    size_t host_size = strcspn(host, is_bracketed ? "]/" : ":/");
    char *end = (char *)host + host_size + (is_bracketed && host[host_size] == ']');
    long port =
        *end == ':' && isdigit((unsigned char)end[1]) ? strtol(end + 1, &end, 10) : DEFAULT_PORT;
    if (!host_size || end != slash || !slash[1] || port < 1 || port > 65535)
        die("%s: an address is redis://[USER:PASSWORD@]HOST:PORT/KEY, with an '@' in the key "
            "written as %%40",
            text);
    warn_if_database_is_meant(text, slash + 1);
    return (struct address){decoded(host, host_size),
                            decoded(slash + 1, strlen(slash + 1)),
                            (int)port,
                            chosen_database(),
                            first_of(given.user, "BITSIFT_REDIS_USER"),
                            first_of(given.password, "BITSIFT_REDIS_PASSWORD")};
}

void free_address(struct address *address) {
    free(address->host);
    free(address->key);
}
