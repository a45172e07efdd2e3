/* The names that a lookup tries for one key, from the most specific to the least.
 *
 * In a set of domains they are the name and its parents. An access set follows the order of
 * Postfix's indexed tables: user+extension@host, user@host, the host and its parents,
 * user+extension@, and user@. For an IP address they are all the networks that hold it. In a set
 * that has entries for subdomains alone, each parent is preceded by such an entry. */
#ifndef BS_NAME_WALK_H
#define BS_NAME_WALK_H

#include "keys/keys.h"
#include "keys/network.h"

enum { BS_MAX_WALK_NAMES = 2 * 127 + 4 }; /* two for each label, and four with the user */

enum bs_walk_step {
    BS_AT_ADDRESS,
    BS_AT_BARE_ADDRESS, /* without its extension */
    BS_AT_SUBDOMAINS,   /* of the host, which is a parent of the key's */
    BS_AT_HOST,
    BS_AT_USER,
    BS_AT_BARE_USER,
    BS_AT_END,
    BS_AT_NETWORK,
};

struct bs_name_walk {
    bitsift_key name; /* it lasts until the next step, or the normaliser's next use */
    bitsift_cause cause;
    bool tries_subdomains; /* the caller sets it, before the walk begins */

    enum bs_walk_step step;
    bitsift_key user, bare_user, host; /* each is empty if the key has none that could be listed */
    bool is_host_whole;                /* otherwise it is only a parent of the key's host */
    struct bs_network network;
    char text[BS_MAX_LOCAL_PART + 1 + BS_MAX_HOST], unwrapped[BS_MAX_UNICODE_HOST];
};

/* Starts at the normal form of a key, which for other kinds is the only name. */
void bs_begin_walk(bitsift_key_kind kind, bitsift_key normal, struct bs_name_walk *walk);

/* A sender picks its own address, so a lookup does not rely on the rules for a line of a list. This
 * makes what it can of any text, or of the key inside it. BITSIFT_ERROR_KEY if that is nothing. */
bitsift_status bs_begin_loose_walk(struct bs_normaliser *normaliser, bitsift_key text,
                                   struct bs_name_walk *walk);

/* Moves on to the next name. False if there is none. */
bool bs_name_walk_on(struct bs_name_walk *walk);

#endif
