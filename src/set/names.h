/* The names that a lookup tries for a key, each with its hash.
 *
 * A key is read as a line of a list. A host or an address is also read loosely if it is no such
 * line, and so is a blocklist's key if what looks like its comment holds an '@'. */
#ifndef BS_NAMES_H
#define BS_NAMES_H

#include "keys/walk.h"
#include "set/set.h"

#include <string.h>

enum bs_reading { BS_AS_LINE, BS_LOOSELY };

static inline bitsift_status bs_first_name(const bitsift_set *set, struct bs_hasher *hasher,
                                           struct bs_keys keys, size_t i, enum bs_reading reading,
                                           struct bs_name_walk *walk, bitsift_hash *hash) {
    walk->tries_subdomains = bs_has_subdomain_entries(set);
    if (reading == BS_LOOSELY) {
        bitsift_key text = ((const bitsift_key *)keys.items)[i];
        BS_TRY(bs_begin_loose_walk(&hasher->normaliser, text, walk));
        return bs_hash_text(hasher, walk->name, hash);
    }
    bitsift_key normal;
    BS_TRY(bs_hash_item(hasher, keys, i, hash, &normal));
    bs_begin_walk(hasher->options->keys, normal, walk);
    return BITSIFT_OK;
}

/* BITSIFT_ERROR_KEY after the last name, as for a key that has none. */
static inline bitsift_status bs_next_name(struct bs_hasher *hasher, struct bs_name_walk *walk,
                                          bitsift_hash *hash) {
    return bs_name_walk_on(walk) ? bs_hash_text(hasher, walk->name, hash) : BITSIFT_ERROR_KEY;
}

static inline bool bs_needs_loose_reading(const struct bs_hasher *hasher, struct bs_keys keys,
                                          size_t i, bool was_valid_line) {
    if (!bs_has_hosts(hasher->options->keys) || keys.type != BS_BYTE_ITEMS)
        return false;
    bitsift_key line = ((const bitsift_key *)keys.items)[i];
    if (!was_valid_line)
        return true;
    if (!bs_is_blocklist_kind(hasher->options->keys) || !memchr(line.data, '#', line.size))
        return false;
    size_t comment = bs_without_comment(line).size;
    return memchr((const char *)line.data + comment, '@', line.size - comment);
}

/* A malformed key is no error in a lookup. It has no name, and so is not found. */
static inline bitsift_status bs_unless_malformed(bitsift_status status) {
    bool is_malformed = status == BITSIFT_ERROR_KEY || status == BITSIFT_ERROR_RANGE;
    return is_malformed ? BITSIFT_OK : status;
}

#endif
