/* The key kinds: from a line as typed to the one form that stands for it. docs/reference/keys.md
 * has the rules, and saved sets depend on them. */
#ifndef BS_KEYS_H
#define BS_KEYS_H

#include "bitsift_front_ends.h"

#include <string.h>

enum {
    BS_MAX_HOST = 253,
    BS_MAX_UNICODE_HOST = 4 * (BS_MAX_HOST + 1),
    BS_MAX_LOCAL_PART = 256, /* four times the standard's, as real senders pass that */
};

/* Before a name, this makes an entry for its subdomains alone. Lists use "*." and "." for a name
 * together with its subdomains. */
#define BS_SUBDOMAINS_MARK "**."
enum { BS_SUBDOMAINS_MARK_SIZE = sizeof BS_SUBDOMAINS_MARK - 1 };

/* Room for a form that differs from its line. It lasts until the next use. */
struct bs_scratch {
    const bitsift_allocator *allocator;
    char *heap;
    size_t heap_size;
    _Alignas(bitsift_key) char local[1024];
};

static inline void bs_scratch_init(struct bs_scratch *scratch, const bitsift_allocator *allocator) {
    scratch->allocator = allocator;
    scratch->heap = NULL;
    scratch->heap_size = 0;
}

char *bs_scratch_reserve(struct bs_scratch *scratch, size_t size);
void bs_scratch_release(struct bs_scratch *scratch);

/* How a set turns lines into keys, and the room to do it in. */
struct bs_normaliser {
    bitsift_key_kind kind;
    uint32_t flags;
    bitsift_key_use use; /* at first a lookup's, for which no key has a flaw */
    const char *flaw;    /* for which a key was refused, or NULL */
    struct bs_scratch folded, normal, parameters;
};

static inline void bs_normaliser_init(struct bs_normaliser *normaliser, bitsift_key_kind kind,
                                      uint32_t flags, const bitsift_allocator *allocator) {
    normaliser->kind = kind;
    normaliser->flags = flags;
    normaliser->use = BITSIFT_TO_LOOK_UP;
    normaliser->flaw = NULL;
    bs_scratch_init(&normaliser->folded, allocator);
    bs_scratch_init(&normaliser->normal, allocator);
    bs_scratch_init(&normaliser->parameters, allocator);
}

void bs_normaliser_release(struct bs_normaliser *normaliser);

/* `key` may point into the line. */
bitsift_status bs_normalise(struct bs_normaliser *normaliser, bitsift_key line, bitsift_key *key);

/* These take a trimmed line that is not blank. */
bitsift_status bs_normalise_url(struct bs_normaliser *normaliser, bitsift_key line,
                                bitsift_key *key);
bitsift_status bs_normalise_domain(bitsift_key line, struct bs_scratch *scratch, bitsift_key *key);
bitsift_status bs_normalise_email(bitsift_key line, struct bs_scratch *scratch, bitsift_key *key);
bitsift_status bs_normalise_access(bitsift_key line, struct bs_scratch *scratch, bitsift_key *key);

/* The flaw of a blocklist's key, which is trimmed and has this normal form, or NULL. */
const char *bs_flaw_of_name(bitsift_key_kind kind, bitsift_key_use use, bitsift_key line,
                            bitsift_key normal);
/* A blocklist's normal form as a key without a flaw. `room` is as for bitsift_spell_out_name. */
bitsift_key bs_spell_out(bitsift_key_kind kind, bitsift_key normal, char *room);

/* Finds the host of a URL or of "host:443", or the address in "Bob <bob@a.example>". `room` needs
 * BS_MAX_UNICODE_HOST bytes. False if the text is none of those. */
bool bs_unwrap(bitsift_key_kind kind, bitsift_key text, char *room, bitsift_key *inner);
/* Whether it is one sender's address, however odd, and not a row that has an address in it. */
bool bs_is_one_sender(bitsift_key text);

/* Writes a query, given without its '?', as the URL rules have it. That is nothing, or a '?' and at
 * most as many bytes as were given. */
bitsift_status bs_rewrite_query(struct bs_normaliser *normaliser, bitsift_key query, char *out,
                                size_t *size);

uint32_t bs_fold_character(uint32_t code);
/* A copy of the line, with its first `size` bytes folded. Invalid UTF-8 stays as it is. Says
 * whether those bytes were valid. */
bitsift_status bs_fold_case(bitsift_key line, size_t size, struct bs_scratch *scratch,
                            bitsift_key *folded);

/* The kinds whose lists may have rules, and whose lookups try several names. */
static inline bool bs_is_blocklist_kind(bitsift_key_kind kind) {
    return kind == BITSIFT_KEYS_DOMAIN || kind == BITSIFT_KEYS_ACCESS;
}

/* The kinds that hold hosts or mail addresses. Their lists may have comments. */
static inline bool bs_has_hosts(bitsift_key_kind kind) {
    return bs_is_blocklist_kind(kind) || kind == BITSIFT_KEYS_EMAIL;
}

/* Where the host starts: after the last '@', or at 0. */
size_t bs_host_start(bitsift_key line);

/* The longest valid name that ends the text after the last '@', and whether it is all of that. */
bitsift_status bs_find_sender_domain(bitsift_key sender, struct bs_scratch *scratch,
                                     bitsift_key *name, bool *is_whole);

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

/* These two take a word in lower case, and text in any. */
static inline bool bs_starts_with(bitsift_key text, const char *word) {
    for (size_t i = 0; word[i]; i++)
        if (i == text.size || bs_to_lower(((const char *)text.data)[i]) != word[i])
            return false;
    return true;
}

static inline bool bs_is_word(bitsift_key text, const char *word) {
    return bs_starts_with(text, word) && text.size == strlen(word);
}

static inline bool bs_skip_prefix(bitsift_key *text, const char *prefix) {
    if (!bs_starts_with(*text, prefix))
        return false;
    *text = (bitsift_key){(const char *)text->data + strlen(prefix), text->size - strlen(prefix)};
    return true;
}

static inline bool bs_skip_last(bitsift_key *text, char byte) {
    bool is_there = text->size && ((const char *)text->data)[text->size - 1] == byte;
    text->size -= is_there;
    return is_there;
}

static inline bool bs_has_byte(bitsift_key text, char byte) {
    return text.size && memchr(text.data, byte, text.size);
}

/* The length of what comes before the first of these bytes, or of all the text. */
static inline size_t bs_size_before(bitsift_key text, const char *bytes) {
    for (; *bytes && text.size; bytes++) {
        const char *found = memchr(text.data, *bytes, text.size);
        text.size = found ? (size_t)(found - (const char *)text.data) : text.size;
    }
    return text.size;
}

static inline bitsift_key bs_text_from(bitsift_key text, size_t start) {
    return start ? (bitsift_key){(const char *)text.data + start, text.size - start} : text;
}

/* For a key of a blocklist that has a normal form, or for that form. */
static inline bool bs_is_for_subdomains(bitsift_key key) {
    key = bs_trim(key);
    return bs_starts_with(key, BS_SUBDOMAINS_MARK) && !bs_has_byte(bs_without_comment(key), '@');
}

/* Returns what comes before the first such byte, or all of the text, and moves on past both. */
static inline bitsift_key bs_take_until(bitsift_key *text, char byte) {
    const char *start = text->data, *found = text->size ? memchr(start, byte, text->size) : NULL;
    bitsift_key taken = {start, found ? (size_t)(found - start) : text->size};
    size_t used = found ? taken.size + 1 : taken.size;
    if (used)
        *text = (bitsift_key){start + used, text->size - used};
    return taken;
}

#endif
