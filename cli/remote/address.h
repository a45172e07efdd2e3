/* redis://[USER:PASSWORD@]HOST[:PORT]/KEY, or the same with valkey:// */
#ifndef ADDRESS_H
#define ADDRESS_H

#include <stdbool.h>

struct address {
    char *host, *key;
    int port, database;
    const char *user, *password; /* or NULL */
};

/* Cuts the credentials out of every URL among the arguments, and keeps them for parse_address.
 * After that neither a message nor `ps` can show them. */
void hide_credentials(int argc, char **argv);

bool is_address(const char *text);

/* `text` must lie in the arguments. Dies if it is malformed. */
struct address parse_address(const char *text);
void free_address(struct address *address);

#endif
