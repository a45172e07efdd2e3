/* A lookup that says which entry decided. It tries the same names as lookup.c, but one by one. */
#include "set/names.h"
#include "set/texts.h"

static bitsift_status has_name(const bitsift_set *set, const struct bs_hasher *hasher,
                               bitsift_key name, bitsift_hash hash) {
    bitsift_hash other_hash;
    struct bs_bundle bundle = {.kernel = set->kernel, .keys = {BS_HASH_ITEMS, &hash, 1}};
    if (bs_has_two_seeds(set)) {
        other_hash = bs_hash_with_other_seed(hasher, name);
        bundle.other_hashes = &other_hash;
    }
    uint8_t found;
    BS_TRY(set->structure->test(set->contents, &bundle, &found));
    return found;
}

struct explanation {
    bitsift_cause cause;
    void *entry;
    size_t entry_size;
    bool has_had_names;
};

static bitsift_status explain_reading(const bitsift_set *set, struct bs_hasher *hasher,
                                      struct bs_keys key, enum bs_reading reading,
                                      struct explanation *explanation) {
    struct bs_name_walk walk;
    bitsift_hash hash;
    bitsift_status status = bs_first_name(set, hasher, key, 0, reading, &walk, &hash);
    for (; status == BITSIFT_OK; status = bs_next_name(hasher, &walk, &hash)) {
        explanation->has_had_names = true;
        bool is_allowed = bs_allowlist_has(&set->allowlist, hash, &walk.name);
        bitsift_status found = is_allowed ? BITSIFT_NO : has_name(set, hasher, walk.name, hash);
        BS_TRY(found);
        if (!is_allowed && !found)
            continue;
        explanation->cause = is_allowed ? BITSIFT_BY_ALLOWLIST : walk.cause;
        explanation->entry_size = walk.name.size;
        if (walk.name.size)
            memcpy(explanation->entry, walk.name.data, walk.name.size);
        return found;
    }
    return bs_unless_malformed(status);
}

static bitsift_status explain(const bitsift_set *set, struct bs_keys key,
                              struct explanation *explanation) {
    if (bs_are_texts(set, key))
        return bs_explain_text(set, key, &explanation->cause, explanation->entry,
                               &explanation->entry_size);
    struct bs_hasher hasher;
    bs_begin_hashing(set, &hasher);
    bitsift_status found = explain_reading(set, &hasher, key, BS_AS_LINE, explanation);
    if (found == BITSIFT_NO && bs_needs_loose_reading(&hasher, key, 0, explanation->has_had_names))
        found = explain_reading(set, &hasher, key, BS_LOOSELY, explanation);
    bs_hasher_release(&hasher);
    return found;
}

bitsift_status bitsift_explain(const bitsift_set *set, const void *key, size_t size,
                               bitsift_cause *cause, void *entry, size_t *entry_size) {
    struct explanation explanation = {.cause = BITSIFT_BY_NOTHING, .entry = entry};
    struct bs_access access;
    bitsift_status status = bs_begin_read(set, &access);
    if (status == BITSIFT_OK)
        status = explain(set, (struct bs_keys){BS_BYTE_ITEMS, &(bitsift_key){key, size}, 1},
                         &explanation);
    *cause = explanation.cause;
    *entry_size = explanation.entry_size;
    return bs_end(&access, status);
}
