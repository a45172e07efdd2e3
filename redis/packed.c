/* Items that come packed into one argument, as bitsift_protocol.h describes.
 *
 *     BITSIFT.ADDPACKED key form items
 *     BITSIFT.CHECKPACKED key form items
 *
 * They answer as ADD and CHECK do. The form is KEYS, or else
 * DIGESTS:structure:keys:flags:funnel:seed, which must be the set's own. A digest is two hashes of
 * a normal form, each as `low` and then `high`. For a blocked filter, a table or a window with seed
 * 0 or the automatic seed, they are the hashes with those two seeds. Any other set has its own hash
 * twice. For a set that compares texts the form ends in :bands:rows, and each digest is one feature
 * twice. */
#include "commands.h"

#include <string.h>

/* Says how many keys there are, and lists them unless `keys` is NULL. False if it is malformed. */
static bool unpack_keys(bitsift_key packed, bitsift_key *keys, size_t *count) {
    const uint8_t *at = packed.data, *end = at + packed.size;
    for (*count = 0; at < end; ++*count) {
        uint64_t size = 0;
        for (unsigned shift = 0, goes_on = 1; goes_on; shift += 7, at++) {
            if (at == end || shift >= 7 * MOST_SIZE_BYTES)
                return false;
            size |= (uint64_t)(*at & 127) << shift;
            goes_on = *at >> 7;
        }
        if (size > (size_t)(end - at))
            return false;
        if (keys)
            keys[*count] = (bitsift_key){at, size};
        at += size;
    }
    return true;
}

bool unpack_items(struct packed packed, size_t most, struct items *items) {
    size_t count = packed.bytes.size / sizeof(bitsift_digest);
    bool is_sound = packed.has_digests ? packed.bytes.size % sizeof(bitsift_digest) == 0
                                       : unpack_keys(packed.bytes, NULL, &count);
    if (!is_sound || count > most)
        return false;
    make_room_for_items(items, count, packed.has_digests);
    if (packed.has_digests)
        memcpy(items->digests, packed.bytes.data, packed.bytes.size); /* to align them */
    else
        unpack_keys(packed.bytes, items->keys, &count);
    return true;
}

static bitsift_key bytes_of_item(const struct items *items, size_t i) {
    return items->keys ? items->keys[i] : (bitsift_key){&items->digests[i], sizeof(bitsift_digest)};
}

struct packed pack_items(const struct items *items, size_t count, const uint8_t *is_wanted) {
    size_t room = 1;
    for (size_t i = 0; i < count; i++)
        room += is_wanted[i] ? MOST_SIZE_BYTES + bytes_of_item(items, i).size : 0;
    char *bytes = server.Alloc(room), *end = bytes;
    for (size_t i = 0; i < count; i++) {
        bitsift_key item = bytes_of_item(items, i);
        if (is_wanted[i])
            end = items->keys ? pack_key(end, item)
                              : (char *)memcpy(end, item.data, item.size) + item.size;
    }
    return (struct packed){items->digests != NULL, {bytes, (size_t)(end - bytes)}};
}

static bool takes_digests_as(const struct value *value, const String *form) {
    bitsift_info info = describe_value(value);
    return bitsift_takes_digests(&info) && is_word(form, form_of_digests(&info).text);
}

bool require_packed_items(const struct call *call, int at, struct items *items) {
    if (!require_set(call))
        return false;
    struct packed packed = {!is_word(call->argv[at], FORM_OF_KEYS), bytes_of(call->argv[at + 1])};
    if (packed.has_digests && !takes_digests_as(call->value, call->argv[at])) {
        reply_error(call, REPLY_OTHER_DIGESTS);
        return false;
    }
    bool is_sound = unpack_items(packed, MOST_PACKED_ITEMS, items);
    if (!is_sound)
        reply_error(call, "ERR the packed items are malformed, or too many");
    return is_sound;
}
