/* The address of a set in a server: redis://[USER:PASSWORD@]HOST[:PORT]/KEY, or the same with
 * valkey://, or with rediss:// or valkeys:// for TLS. Even a build that cannot reach a server must
 * know one from a path. */
#ifndef OPTIONS_ADDRESS_H
#define OPTIONS_ADDRESS_H

#include <stdbool.h>
#include <stddef.h>

struct address {
    char *host, *key;
    int port, database;
    bool uses_tls;
    const char *user, *password; /* or NULL */
};

#define ADDRESS_FORM "redis://[USER:PASSWORD@]HOST:PORT/KEY"

bool is_address(const char *text);

/* Cuts the user and the password out of the text, so that no message can show them, and keeps them
 * in the scope. Dies if the address is malformed, and then does not show it. */
void hide_credentials_of(char *text);

/* `text` has been through that. */
struct address parse_address(const char *text);

/* Whether text that is no address may be a mistyped one, which has no sure place for its password.
 */
bool may_show_password(const char *value);
#define MISTYPED_ADDRESS                                                                           \
    "neither a server's address nor the path of a file, and is not shown as it may hold a "        \
    "password; an address is " ADDRESS_FORM

#endif
