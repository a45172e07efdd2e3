/* IP addresses and networks. An address is the network that holds only itself. */
#ifndef BS_NETWORK_H
#define BS_NETWORK_H

#include "bitsift.h"

struct bs_network {
    uint8_t bytes[16];
    unsigned address_bits; /* 32 or 128 */
    unsigned prefix_bits;  /* the bits after them are zero */
};

/* Takes an address, a CIDR network, or the first parts of an address as Postfix writes them. An
 * IPv4 address inside an IPv6 one, as in ::ffff:192.0.2.1, becomes that IPv4 address. */
bool bs_parse_network(bitsift_key text, struct bs_network *network);

/* Moves on to the network of twice the size. False if there is none. */
bool bs_widen_network(struct bs_network *network);

/* The normal form. `out` has room for 48 bytes. */
bitsift_key bs_format_network(const struct bs_network *network, char *out);

#endif
