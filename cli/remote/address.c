#include "remote/address.h"

#include "report.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEFAULT_PORT = 6379 };

static const char scheme[] = "redis://";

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

bool is_address(const char *text) {
    return !strncasecmp(text, scheme, strlen(scheme)) || !strncasecmp(text, "rediss://", 9);
}

static void hide_in(char *address) {
    /* The last '@', so that a password with a raw '@' or '/' is hidden whole too. */
    char *start = strstr(address, "://") + 3, *at = strrchr(start, '@');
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

/* It may be joined to an option, even a misspelt one; but a key is data, whatever it looks like. */
static char *address_in(char *word) {
    if (word[0] != '-')
        return is_address(word) ? word : NULL;
    if (!strncmp(word, "--key=", 6) || word[1 + strspn(word + 1, "cqvz")] == 'k')
        return NULL;
    while (*word && !is_address(word))
        word++;
    return *word ? word : NULL;
}

void hide_credentials(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        char *address = takes_a_key(argv[i - 1]) ? NULL : address_in(argv[i]);
        if (address)
            hide_in(address);
    }
}

static const char *first_of(const char *given, const char *variable) {
    const char *value = given && given[0] ? given : getenv(variable);
    return value && value[0] ? value : NULL;
}

struct address parse_address(const char *text) {
    if (strncasecmp(text, scheme, strlen(scheme)) != 0)
        die("%s: TLS is not supported; connect through a local tunnel", text);
    const char *host = text + strlen(scheme), *slash = strchr(host, '/');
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
    return (struct address){decoded(host, host_size), decoded(slash + 1, strlen(slash + 1)),
                            (int)port, first_of(given.user, "BITSIFT_REDIS_USER"),
                            first_of(given.password, "BITSIFT_REDIS_PASSWORD")};
}

void free_address(struct address *address) {
    free(address->host);
    free(address->key);
}
