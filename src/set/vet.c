/* Finding the keys that a call would refuse, and the text that is no key for a lookup. */
#include "set/set.h"

enum { IN_NAME = 1, DOT = 2, AT = 4, MOST_PLAIN_BYTES = 63 };

/* A quick test that nearly every host and address passes. It is too short for a label to be too
 * long. A name that ends in a digit could be a wrong IP address. */
static bool is_plain(bitsift_key key, bool needs_user) {
    __extension__ static const uint8_t classes[256] = {['a' ... 'z'] = IN_NAME,
                                                       ['A' ... 'Z'] = IN_NAME,
                                                       ['0' ... '9'] = IN_NAME,
                                                       ['-'] = IN_NAME,
                                                       ['_'] = IN_NAME,
                                                       ['.'] = DOT,
                                                       ['@'] = AT};
    const uint8_t *bytes = key.data;
    if (key.size == 0 || key.size > MOST_PLAIN_BYTES || !bs_is_letter((char)bytes[key.size - 1]))
        return false;
    unsigned previous = DOT, sum = 0, is_sound = IN_NAME;
    for (size_t i = 0; i < key.size; i++) {
        unsigned class = classes[bytes[i]];
        is_sound &= (class | previous) & (class != 0);
        sum += class & AT;
        previous = class;
    }
    return is_sound && (sum == AT || (sum == 0 && !needs_user));
}

static bitsift_status vet_host_or_address(struct bs_normaliser *normaliser, bitsift_key text) {
    char room[BS_MAX_UNICODE_HOST];
    bitsift_key inner;
    bool is_blocklist = bs_is_blocklist_kind(normaliser->kind);
    bitsift_status status = bs_normalise(normaliser, text, &inner);
    if (status != BITSIFT_ERROR_KEY)
        return status;
    if (bs_unwrap(normaliser->kind, text, room, &inner))
        return is_blocklist ? BITSIFT_OK : bs_normalise(normaliser, inner, &inner);
    bool is_sender = bs_is_word(bs_trim(text), "<>") || (is_blocklist && bs_is_one_sender(text));
    return is_sender ? BITSIFT_OK : BITSIFT_ERROR_KEY;
}

static bitsift_status vet_hosts(const bitsift_set *set, struct bs_keys keys, size_t *done) {
    const bitsift_key *texts = keys.items;
    struct bs_normaliser normaliser;
    bs_normaliser_init(&normaliser, set->options.keys, 0, &set->allocator);
    bitsift_status status = BITSIFT_OK;
    for (*done = 0; *done < keys.count && status == BITSIFT_OK; *done += status == BITSIFT_OK)
        if (!is_plain(texts[*done], set->options.keys == BITSIFT_KEYS_EMAIL))
            status = vet_host_or_address(&normaliser, texts[*done]);
    bs_normaliser_release(&normaliser);
    return status;
}

static bitsift_status vet_integers(struct bs_keys keys, size_t *done) {
    size_t count = 0;
    struct bs_integer integer;
    while (count < keys.count && bs_read_integer(keys, count, &integer) != BITSIFT_ERROR_KEY)
        count++;
    *done = count;
    return count < keys.count ? BITSIFT_ERROR_KEY : BITSIFT_OK;
}

/* Any text but a blank one is a URL. */
static bitsift_status vet_urls(struct bs_keys keys, size_t *done) {
    const bitsift_key *urls = keys.items;
    for (*done = 0; *done < keys.count; ++*done)
        if (bs_trim(urls[*done]).size == 0)
            return BITSIFT_ERROR_KEY;
    return BITSIFT_OK;
}

/* `hashes` has room for a bundle. */
static bitsift_status vet(const bitsift_set *set, bitsift_key_use use, struct bs_keys keys,
                          bitsift_hash *hashes, size_t *done) {
    bitsift_key_kind kind = set->options.keys;
    if (bs_compares_texts(&set->options)) {
        *done = keys.count;
        return BITSIFT_OK;
    }
    if (use == BITSIFT_TO_LOOK_UP && kind == BITSIFT_KEYS_INT)
        return vet_integers(keys, done);
    if (use == BITSIFT_TO_LOOK_UP && kind == BITSIFT_KEYS_URL)
        return vet_urls(keys, done);
    if (use == BITSIFT_TO_LOOK_UP && bs_has_hosts(kind))
        return vet_hosts(set, keys, done);
    bitsift_status status = BITSIFT_OK;
    for (*done = 0; *done < keys.count && status == BITSIFT_OK;) {
        size_t count = bs_min(keys.count - *done, BS_BUNDLE_KEYS);
        status = bs_hash_for_set(set, use, bs_keys_slice(keys, *done, count), hashes, &count);
        *done += count;
    }
    return status;
}

bitsift_status bitsift_vet_batch(const bitsift_set *set, bitsift_key_use use,
                                 const bitsift_key *keys, size_t count, size_t *done) {
    bitsift_hash hashes[BS_BUNDLE_KEYS];
    return bs_with_hashing(set, vet, use, (struct bs_keys){BS_BYTE_ITEMS, keys, count}, hashes,
                           done);
}
