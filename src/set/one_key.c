/* Adding or looking up a single key. The work around such a call can cost more than the key itself,
 * so it takes the first of three ways that is open:
 *
 * 1. The shortcut, which is one jump into a kernel.
 * 2. The structure's call for one hash, if the set is plain.
 * 3. A batch of one key, which always works. */
#include "set/set.h"

#define OUT_OF_LINE __attribute__((noinline)) static

#define JUMP(set, call, ...)                                                                       \
    atomic_load_explicit(&(set)->one_key.call, memory_order_acquire)(&(set)->lone_stage,           \
                                                                     __VA_ARGS__)

static bitsift_set *set_of(const struct bs_lone_stage *stage) {
    _Static_assert(offsetof(bitsift_set, lone_stage) == 0, "a set starts with its stage");
    return (bitsift_set *)stage;
}

/* Hashes the item, if the set is plain and the item needs no normal form. Says whether it did. */
BS_INLINE bool hash_plainly(const bitsift_set *set, enum bs_item_type type, const void *item,
                            bitsift_hash *hash) {
    if (!bs_is_plain(set) || !bs_needs_no_hasher(set->structure, &set->options, type))
        return false;
    if (type == BS_HASH_ITEMS) {
        *hash = *(const bitsift_hash *)item;
    } else if (type == BS_INT_ITEMS) {
        *hash = bs_hash_int(*(const int64_t *)item, set->options.seed);
    } else {
        const bitsift_key *key = item;
        *hash = set->kernel->hash_bytes(key->data, key->size, set->options.seed);
    }
    return true;
}

/* ---- Adding ---- */

OUT_OF_LINE bitsift_status add_as_batch(bitsift_set *set, enum bs_item_type type,
                                        const void *item) {
    uint8_t is_new = 0;
    BS_TRY(bs_add_keys(set, (struct bs_keys){type, item, 1}, false, &is_new, NULL));
    return is_new;
}

BS_INLINE bitsift_status add_item(bitsift_set *set, enum bs_item_type type, const void *item) {
    bitsift_hash hash;
    if (bs_may_change_plainly(set) && hash_plainly(set, type, item, &hash)) {
        bitsift_status status = set->structure->plain->add_hash(set->contents, hash);
        if (status != BITSIFT_ERROR_UNSUPPORTED)
            return status;
    }
    return add_as_batch(set, type, item);
}

static bitsift_status add_bytes(const struct bs_lone_stage *stage, const void *key, size_t size) {
    return add_item(set_of(stage), BS_BYTE_ITEMS, &(bitsift_key){key, size});
}

static bitsift_status add_int(const struct bs_lone_stage *stage, int64_t key) {
    if (set_of(stage)->options.keys == BITSIFT_KEYS_INT)
        return add_item(set_of(stage), BS_INT_ITEMS, &key);
    char room[BS_INTEGER_CHARS];
    bitsift_key digits = bs_format_integer((struct bs_integer){.value = key}, room);
    return JUMP(set_of(stage), add_bytes, digits.data, digits.size);
}

bitsift_status bitsift_add(bitsift_set *set, const void *key, size_t size) {
    return JUMP(set, add_bytes, key, size);
}

bitsift_status bitsift_add_int(bitsift_set *set, int64_t key) {
    return JUMP(set, add_int, key);
}

bitsift_status bitsift_add_hash(bitsift_set *set, bitsift_hash hash) {
    return add_item(set, BS_HASH_ITEMS, &hash);
}

bitsift_status bitsift_add_if_new(bitsift_set *set, const void *key, size_t size) {
    if (!bs_has_ability(set, BITSIFT_COUNTS_COPIES))
        return bitsift_add(set, key, size);
    uint8_t is_new = 0;
    BS_TRY(bitsift_add_if_new_batch(set, &(bitsift_key){key, size}, 1, &is_new, NULL));
    return is_new;
}

/* ---- Looking up ---- */

OUT_OF_LINE bitsift_status find_as_batch(const bitsift_set *set, enum bs_item_type type,
                                         const void *item) {
    uint8_t found = 0;
    BS_TRY(bs_find_keys(set, (struct bs_keys){type, item, 1}, &found));
    return found;
}

BS_INLINE bitsift_status find_item(const bitsift_set *set, enum bs_item_type type,
                                   const void *item) {
    bitsift_hash hash;
    if (hash_plainly(set, type, item, &hash))
        return set->structure->plain->has_hash(set->contents, hash);
    return find_as_batch(set, type, item);
}

static bitsift_status find_bytes(const struct bs_lone_stage *stage, const void *key, size_t size) {
    return find_item(set_of(stage), BS_BYTE_ITEMS, &(bitsift_key){key, size});
}

static bitsift_status find_int(const struct bs_lone_stage *stage, int64_t key) {
    if (set_of(stage)->options.keys == BITSIFT_KEYS_INT)
        return find_item(set_of(stage), BS_INT_ITEMS, &key);
    char room[BS_INTEGER_CHARS];
    bitsift_key digits = bs_format_integer((struct bs_integer){.value = key}, room);
    return JUMP(set_of(stage), has_bytes, digits.data, digits.size);
}

bitsift_status bitsift_may_contain(const bitsift_set *set, const void *key, size_t size) {
    return JUMP(set, has_bytes, key, size);
}

bitsift_status bitsift_may_contain_int(const bitsift_set *set, int64_t key) {
    return JUMP(set, has_int, key);
}

bitsift_status bitsift_may_contain_hash(const bitsift_set *set, bitsift_hash hash) {
    return find_item(set, BS_HASH_ITEMS, &hash);
}

const struct bs_one_key_calls bs_slow_calls = {add_int, find_int, add_bytes, find_bytes};
