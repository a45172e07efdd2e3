#include "options/address.h"

#include "common/memory.h"
#include "common/messages.h"
#include "common/paths.h"
#include "common/scope_insides.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum { DEFAULT_PORT = 6379 };

static const char digits[] = "0123456789";

struct hidden_credentials {
    struct hidden_credentials *next;
    const char *host;            /* where the address goes on after them */
    const char *user, *password; /* or NULL */
};

static char *percent_decoded(const char *text, size_t size) {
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

static bool has_scheme(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

static bool asks_for_tls(const char *text) {
    return has_scheme(text, "rediss://") || has_scheme(text, "valkeys://");
}

bool is_address(const char *text) {
    return has_scheme(text, "redis://") || has_scheme(text, "valkey://") || asks_for_tls(text);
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

/* Other clients take settings such as ?password=. An '@' in one looks like the end of the
 * credentials, so this comes before those are cut. */
static void refuse_query(const char *text) {
    const char *at = strrchr(text, '@'), *mark = strchr(text, '?');
    const char *place = at ? at : text;
    /* Before the '@', a '?' with no '=' after it can only be a password's. */
    bool has_query = mark && (strchr(place, '?') || strchr(mark, '='));
    if (has_query || strcasestr(text, "password=") || strstr(place, "&db="))
        die("an address takes no settings after a '?'; give a password as in " ADDRESS_FORM
            " or in BITSIFT_REDIS_PASSWORD, and a database in BITSIFT_REDIS_DB; in a key or a "
            "password, write '?' as %%3F and '=' as %%3D");
}

/* Other clients choose the database with /2 or /2/urls. */
static void refuse_database_number(const char *text, const char *path) {
    int count = (int)strspn(path, digits), start = (int)(path - text);
    if (count == 0 || (path[count] && path[count] != '/'))
        return;
    const char *key = path[count] && path[count + 1] ? path + count + 1 : "KEY";
    die("%s: the path is a key's name, and cannot choose a database; for database %.*s, set "
        "BITSIFT_REDIS_DB=%.*s and give %.*s%s; for the key '%s', give %.*s%%3%s",
        text, count, path, count, path, start, text, key, path, start, text, path);
}

static void cut_credentials(char *address) {
    /* The last '@' ends them, so that a password with a raw '@' or '/' is hidden whole too. */
    char *start = strstr(address, "://") + 3, *at = strrchr(start, '@');
    if (!at)
        return;
    struct hidden_credentials *hidden = allocate_zeroed(sizeof *hidden);
    const char *colon = memchr(start, ':', (size_t)(at - start));
    const char *user_end = colon ? colon : at;
    hidden->host = start;
    hidden->user = percent_decoded(start, (size_t)(user_end - start));
    if (colon)
        hidden->password = percent_decoded(colon + 1, (size_t)(at - colon - 1));
    hidden->next = this_thread->scope->credentials;
    this_thread->scope->credentials = hidden;

    size_t rest = strlen(at + 1), cut = (size_t)(at + 1 - start);
    memmove(start, at + 1, rest);
    memset(start + rest, 0, cut);
}

static struct hidden_credentials credentials_before(const char *host) {
    const struct hidden_credentials *each = this_thread->scope->credentials;
    while (each && each->host != host)
        each = each->next;
    return each ? *each : (struct hidden_credentials){0};
}

struct address parse_address(const char *text) {
    const char *host = strstr(text, "://") + 3, *slash = strchr(host, '/');
    struct hidden_credentials given = credentials_before(host);

    bool is_bracketed = host[0] == '['; /* an IPv6 address, which has colons of its own */
    if (is_bracketed)
        host++;
    size_t host_size = strcspn(host, is_bracketed ? "]/" : ":/");
    char *end = (char *)host + host_size;
    bool is_closed = !is_bracketed || *end == ']';
    end += is_bracketed && is_closed;
    long port = DEFAULT_PORT;
    if (*end == ':' && isdigit((unsigned char)end[1]))
        port = strtol(end + 1, &end, 10);
    if (!host_size || !is_closed || end != slash || !slash[1] || port < 1 || port > 65535)
        die("an address is " ADDRESS_FORM ", with an '@' in the key written as %%40");
    const char *path = slash + 1;
    refuse_database_number(text, path);
    return (struct address){.host = percent_decoded(host, host_size),
                            .key = percent_decoded(path, strlen(path)),
                            .port = (int)port,
                            .uses_tls = asks_for_tls(text),
                            .database = chosen_database(),
                            .user = given_or_variable(given.user, "BITSIFT_REDIS_USER"),
                            .password =
                                given_or_variable(given.password, "BITSIFT_REDIS_PASSWORD")};
}

void hide_credentials_of(char *text) {
    refuse_query(text);
    cut_credentials(text);
    parse_address(text);
}

/* ---- Addresses that are mistyped, and so pass for paths ---- */

static bool matches(const char *text, const char *pattern) {
    regex_t compiled;
    die_if_out_of_memory(regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0);
    bool is_match = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return is_match;
}

/* A name such as 12:00@host.bsf is a file's if there is a folder for it. */
bool may_show_password(const char *value) {
    static const char surely[] = "^(redis|valkey)s?(:|//).*[@?]|^:.*@|@.*:[0-9]+$|[?&,;#]password=";
    static const char perhaps[] = ":.*[@?]|@.*:|:/.*:";
    if (!strpbrk(value, ":@=") || access(value, F_OK) == 0)
        return false;
    return matches(value, surely) ||
           (matches(value, perhaps) && access(folder_of(value).text, F_OK) < 0);
}
