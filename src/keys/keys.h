/* The key kinds: from a line as typed to the one form that stands for it. docs/keys.md has the
 * rules, and saved sets depend on them. */
#ifndef BS_KEYS_H
#define BS_KEYS_H

#include "bitsift.h"

/* Room for a form that differs from its line. It lasts until the next use. */
struct bs_scratch {
    const bitsift_allocator *allocator;
    char *heap;
    size_t heap_size;
    char local[1024];
};

static inline void bs_scratch_init(struct bs_scratch *scratch, const bitsift_allocator *allocator) {
    scratch->allocator = allocator;
    scratch->heap = NULL;
    scratch->heap_size = 0;
}

char *bs_scratch_reserve(struct bs_scratch *scratch, size_t size);
void bs_scratch_release(struct bs_scratch *scratch);

/* For every kind but integers. `key` may point into the line. */
bitsift_status bs_normalise(bitsift_key_kind kind, bitsift_key line, struct bs_scratch *scratch,
                            bitsift_key *key);

/* These take a trimmed line that is not blank. */
bitsift_status bs_normalise_url(bitsift_key line, struct bs_scratch *scratch, bitsift_key *key);
bitsift_status bs_normalise_domain(bitsift_key line, struct bs_scratch *scratch, bitsift_key *key);
bitsift_status bs_normalise_email(bitsift_key line, struct bs_scratch *scratch, bitsift_key *key);

/* A sender picks its own address, so a lookup in a set of domains does not rely on the rules for a
 * line of a list. This gives the longest valid name that ends the text after the last '@'. */
bitsift_status bs_find_sender_domain(bitsift_key sender, struct bs_scratch *scratch,
                                     bitsift_key *name);

/* Whether a normal name ends in a number, as only an IP address does. */
bool bs_is_numeric_name(bitsift_key name);

/* A '#' starts a comment at the start of the line or after a space; an address may hold one. */
bitsift_key bs_without_comment(bitsift_key line);

/* The UTF-16LE bytes of valid UTF-8. `key` must not lie in the scratch. */
bitsift_status bs_to_utf16(bitsift_key key, struct bs_scratch *scratch, bitsift_key *units);

/* By ASCII alone, so that keys do not depend on the locale. */
static inline bool bs_is_space(char c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
}

static inline bool bs_is_digit(char c) {
    return c >= '0' && c <= '9';
}

static inline bool bs_is_upper(char c) {
    return c >= 'A' && c <= 'Z';
}

static inline char bs_to_lower(char c) {
    return (char)(bs_is_upper(c) ? c + ('a' - 'A') : c);
}

static inline bool bs_is_letter(char c) {
    return bs_to_lower(c) >= 'a' && bs_to_lower(c) <= 'z';
}

static inline bitsift_key bs_trim(bitsift_key line) {
    const char *text = line.data;
    size_t size = line.size;
    while (size && bs_is_space(text[size - 1]))
        size--;
    for (; size && bs_is_space(*text); size--)
        text++;
    return (bitsift_key){text, size};
}

#endif
