#include "keys/network.h"

#include <arpa/inet.h>
#include <string.h>

enum { IPV4_BITS = 32, IPV6_BITS = 128, IPV6_GROUPS = 8, MAPPED_PREFIX_BITS = 96 };

static unsigned count_parts(const char *text, char separator) {
    unsigned parts = 1;
    for (; *text; text++)
        parts += *text == separator;
    return parts;
}

/* Fills up "192.0" or "2001:db8" with zeros. The text has room for that. */
static bool parse_address(char *text, struct bs_network *network) {
    bool is_ipv6 = strchr(text, ':');
    char separator = is_ipv6 ? ':' : '.';
    unsigned parts = count_parts(text, separator), whole_parts = is_ipv6 ? IPV6_GROUPS : 4;
    network->address_bits = network->prefix_bits = is_ipv6 ? IPV6_BITS : IPV4_BITS;
    bool is_short_form = is_ipv6 && (strstr(text, "::") || strchr(text, '.'));
    if (parts < whole_parts && !is_short_form) {
        network->prefix_bits = network->address_bits / whole_parts * parts;
        char *end = text + strlen(text);
        for (; parts < whole_parts; parts++) {
            *end++ = separator;
            *end++ = '0';
        }
        *end = '\0';
    }
    return inet_pton(is_ipv6 ? AF_INET6 : AF_INET, text, network->bytes) == 1;
}

static bool parse_prefix_length(const char *digits, struct bs_network *network) {
    size_t size = strlen(digits);
    if (size == 0 || size > 3 || strspn(digits, "0123456789") != size)
        return false;
    network->prefix_bits = 0;
    for (size_t i = 0; i < size; i++)
        network->prefix_bits = network->prefix_bits * 10 + (unsigned)(digits[i] - '0');
    return network->prefix_bits <= network->address_bits;
}

static uint8_t mask_of_bit(unsigned bit) {
    return (uint8_t)(0x80 >> bit % 8);
}

/* "10.1.2.3/8" is most likely a slip, and Postfix refuses it too. */
static bool has_host_bits(const struct bs_network *network) {
    for (unsigned bit = network->prefix_bits; bit < network->address_bits; bit++)
        if (network->bytes[bit / 8] & mask_of_bit(bit))
            return true;
    return false;
}

static void unwrap_ipv4(struct bs_network *network) {
    static const uint8_t mapped[MAPPED_PREFIX_BITS / 8] = {[10] = 0xff, [11] = 0xff};
    if (network->address_bits != IPV6_BITS || memcmp(network->bytes, mapped, sizeof mapped) != 0)
        return;
    memcpy(network->bytes, network->bytes + sizeof mapped, IPV4_BITS / 8);
    network->address_bits = IPV4_BITS;
    network->prefix_bits -= MAPPED_PREFIX_BITS;
}

bool bs_parse_network(bitsift_key text, struct bs_network *network) {
    enum { MOST_CHARS = 56, FILLING_CHARS = 2 * IPV6_GROUPS };
    char copy[MOST_CHARS + FILLING_CHARS], length[MOST_CHARS];
    if (text.size == 0 || text.size >= MOST_CHARS || memchr(text.data, '\0', text.size))
        return false;
    memcpy(copy, text.data, text.size);
    copy[text.size] = '\0';
    char *address = copy, *slash = strchr(copy, '/');
    if (slash) {
        memcpy(length, slash + 1, strlen(slash + 1) + 1);
        *slash = '\0';
    }
    size_t size = strlen(address);
    if (address[0] == '[' && address[size - 1] == ']') {
        address[size - 1] = '\0';
        address++;
    }
    if (!parse_address(address, network) || (slash && !parse_prefix_length(length, network)) ||
        has_host_bits(network))
        return false;
    unwrap_ipv4(network);
    return true;
}

bool bs_widen_network(struct bs_network *network) {
    if (network->prefix_bits == 0)
        return false;
    unsigned bit = --network->prefix_bits;
    network->bytes[bit / 8] &= (uint8_t)~mask_of_bit(bit);
    return true;
}

static char *put_number(char *out, unsigned number, unsigned base) {
    unsigned place = 1;
    while (number / place >= base)
        place *= base;
    for (; place; place /= base)
        *out++ = "0123456789abcdef"[number / place % base];
    return out;
}

static char *put_ipv4(char *out, const uint8_t *bytes) {
    for (unsigned i = 0; i < IPV4_BITS / 8; i++) {
        if (i)
            *out++ = '.';
        out = put_number(out, bytes[i], 10);
    }
    return out;
}

/* As RFC 5952 has it. inet_ntop will not do, as C libraries differ on some addresses. */
static char *put_ipv6(char *out, const uint8_t *bytes) {
    unsigned groups[IPV6_GROUPS], gap_start = IPV6_GROUPS, gap_size = 1, zeros = 0;
    for (size_t i = 0; i < IPV6_GROUPS; i++) {
        groups[i] = (unsigned)bytes[2 * i] << 8 | bytes[2 * i + 1];
        zeros = groups[i] ? 0 : zeros + 1;
        if (zeros > gap_size) {
            gap_size = zeros;
            gap_start = (unsigned)i + 1 - zeros;
        }
    }
    for (unsigned i = 0; i < IPV6_GROUPS; i++) {
        if (i == gap_start) {
            *out++ = ':';
            *out++ = ':';
            i += gap_size - 1;
            continue;
        }
        if (i && i != gap_start + gap_size)
            *out++ = ':';
        out = put_number(out, groups[i], 16);
    }
    return out;
}

bitsift_key bs_format_network(const struct bs_network *network, char *out) {
    char *end = network->address_bits == IPV4_BITS ? put_ipv4(out, network->bytes)
                                                   : put_ipv6(out, network->bytes);
    if (network->prefix_bits < network->address_bits) {
        *end++ = '/';
        end = put_number(end, network->prefix_bits, 10);
    }
    return (bitsift_key){out, (size_t)(end - out)};
}
