/* Keys that would do more than they say. A heading or a download that was cut short looks like a
 * top-level domain, so such a name must be written with a dot before it. The normal form has no
 * such dot, as saved sets depend on it. */
#include "base/memory.h"
#include "keys/keys.h"
#include "keys/network.h"

static bool is_whole_ip_address(bitsift_key name) {
    struct bs_network network;
    return bs_parse_network(name, &network) && network.prefix_bits == network.address_bits;
}

/* The other entries of an access list have one of these bytes. */
static bool is_one_label(bitsift_key normal) {
    return !bs_has_byte(normal, '.') && bs_size_before(normal, "@:<") == normal.size;
}

const char *bs_flaw_of_name(bitsift_key_kind kind, bitsift_key_use use, bitsift_key line,
                            bitsift_key normal) {
    if (use == BITSIFT_TO_LOOK_UP)
        return NULL;
    size_t host = bs_host_start(line);
    bool has_user = host > 2 || (host == 2 && !bs_starts_with(line, "*"));
    if (kind == BITSIFT_KEYS_DOMAIN && has_user)
        return "is a mail address, and in a set of domains would stand for all of its domain; give "
               "the domain alone, or use a set of the key kind access";
    if (use == BITSIFT_TO_UNALLOW || bs_starts_with(line, "."))
        return NULL;
    if (kind == BITSIFT_KEYS_DOMAIN && bs_is_numeric_name(normal) && !is_whole_ip_address(normal))
        return "is neither a domain nor a whole IP address; a set of the key kind access holds "
               "networks";
    if (is_one_label(normal))
        return "has only one label, and would stand for a whole top-level domain; put a dot before "
               "it if that is meant";
    return NULL;
}

const char *bitsift_key_flaw(bitsift_key_kind kind, uint32_t flags, bitsift_key_use use,
                             const void *key, size_t size) {
    if (kind == BITSIFT_KEYS_INT)
        return NULL;
    struct bs_normaliser normaliser;
    bitsift_key normal;
    bs_normaliser_init(&normaliser, kind, flags, &bs_default_allocator);
    normaliser.use = use;
    bs_normalise(&normaliser, (bitsift_key){key, size}, &normal);
    bs_normaliser_release(&normaliser);
    return normaliser.flaw;
}

bitsift_key bs_spell_out(bitsift_key_kind kind, bitsift_key normal, char *room) {
    if (!bs_flaw_of_name(kind, BITSIFT_TO_ADD, normal, normal))
        return normal;
    room[0] = '.';
    memcpy(room + 1, normal.data, normal.size);
    return (bitsift_key){room, normal.size + 1};
}

/* A quick test that most names pass. */
static bool is_surely_flawless(bitsift_key key) {
    return bs_has_byte(key, '.') && bs_is_letter(((const char *)key.data)[key.size - 1]) &&
           !bs_has_byte(key, '@') && !bs_has_byte(key, '#');
}

bitsift_key bitsift_spell_out_name(bitsift_key_kind kind, bitsift_key key, char *room) {
    if (!bs_is_blocklist_kind(kind) || is_surely_flawless(key))
        return key;
    struct bs_normaliser normaliser;
    bitsift_key normal;
    bs_normaliser_init(&normaliser, kind, 0, &bs_default_allocator);
    normaliser.use = BITSIFT_TO_ADD;
    bs_normalise(&normaliser, key, &normal);
    if (normaliser.flaw) {
        key = bs_spell_out(kind, normal, room);
        key.data = memmove(room, key.data, key.size);
    }
    bs_normaliser_release(&normaliser);
    return key;
}

static const char *caution_for(bitsift_key normal) {
    if (bs_is_word(normal, "0.0.0.0/0") || bs_is_word(normal, "::/0"))
        return "covers every IP address of its version";
    bs_skip_prefix(&normal, BS_SUBDOMAINS_MARK);
    return is_one_label(normal) ? "covers a whole top-level domain" : NULL;
}

const char *bitsift_key_caution(bitsift_key_kind kind, const void *key, size_t size) {
    bitsift_key text = bs_trim((bitsift_key){key, size}), normal;
    bool may_be_wide = bs_starts_with(text, ".") || bs_starts_with(text, BS_SUBDOMAINS_MARK) ||
                       (kind == BITSIFT_KEYS_ACCESS && size && memmem(key, size, "/0", 2));
    if (!may_be_wide || !bs_is_blocklist_kind(kind))
        return NULL;
    struct bs_normaliser normaliser;
    bs_normaliser_init(&normaliser, kind, 0, &bs_default_allocator);
    bool is_valid = bs_normalise(&normaliser, text, &normal) == BITSIFT_OK;
    const char *caution = is_valid ? caution_for(normal) : NULL;
    bs_normaliser_release(&normaliser);
    return caution;
}
