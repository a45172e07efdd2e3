#include "args/credentials.h"

#include "args/address.h"
#include "args/options.h"
#include "common/memory.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

struct hidden {
    struct hidden *next;
    const char *host; /* where the address goes on after them */
    struct credentials credentials;
};

static struct hidden *all_hidden;

static void hide_in(char *word) {
    /* The last '@' ends them, so that a password with a raw '@' or '/' is hidden whole too. */
    char *start = strstr(word, "://") + 3, *at = strrchr(start, '@');
    if (!at)
        return;
    struct hidden *hidden = allocate_zeroed(sizeof *hidden);
    const char *colon = memchr(start, ':', (size_t)(at - start));
    const char *user_end = colon ? colon : at;
    hidden->host = start;
    hidden->credentials.user = percent_decoded(start, (size_t)(user_end - start));
    if (colon)
        hidden->credentials.password = percent_decoded(colon + 1, (size_t)(at - colon - 1));
    hidden->next = all_hidden;
    all_hidden = hidden;

    size_t rest = strlen(at + 1), cut = (size_t)(at + 1 - start);
    memmove(start, at + 1, rest);
    memset(start + rest, 0, cut);
}

static bool is_letter_of_flag(char letter) {
    for (int id = 0; letter && id < OPTION_COUNT; id++)
        if (option_specs[id].letter == letter)
            return !option_specs[id].value;
    return false;
}

/* If the word is the option for a key, as -k, -qk, -kKEY, --key and --key=KEY are, returns what
 * follows the option in it. Otherwise returns NULL. */
static const char *after_key_option(const char *word) {
    if (strcmp(word, "--key") == 0 || strncmp(word, "--key=", 6) == 0)
        return word + strlen("--key");
    if (word[0] != '-')
        return NULL;
    const char *letter = word + 1;
    while (is_letter_of_flag(*letter))
        letter++;
    return *letter == 'k' ? letter + 1 : NULL;
}

/* A key is data, whatever it looks like, and must not be changed. */
static bool holds_a_key(const char *previous_word, const char *word) {
    const char *rest_of_previous = after_key_option(previous_word);
    return (rest_of_previous && !rest_of_previous[0]) || after_key_option(word);
}

/* A path can have "://" in it too, if a folder's name ends in a colon. */
static bool is_path(const char *word) {
    const char *equals = word[0] == '-' ? strchr(word, '=') : NULL;
    const char *value = equals ? equals + 1 : word;
    const char *gap = strstr(value, "://");
    if (!gap || is_address(value))
        return false;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(gap + 1 - value), value);
    return access(folder, F_OK) == 0;
}

/* Any scheme counts, and so does a URL that is joined to an option, known or not. A mistyped
 * argument still carries a real password, and is the very one that a message will show. */
void hide_credentials(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (strstr(argv[i], "://") && !holds_a_key(argv[i - 1], argv[i]) && !is_path(argv[i]))
            hide_in(argv[i]);
}

struct credentials credentials_before(const char *host) {
    for (const struct hidden *each = all_hidden; each; each = each->next)
        if (each->host == host)
            return each->credentials;
    return (struct credentials){0};
}
