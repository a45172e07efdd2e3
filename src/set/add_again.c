/* Repeating the adds of a log, under rules that may not be those of the log's writer. */
#include "set/items.h"

/* The set's first entry for subdomains alone is called new whatever the structure said, so its
 * answer tells nothing. An allowed key is called new too, but counts no further copy. */
static bitsift_status add_one_again(bitsift_set *set, bitsift_hash hash, bool was_new,
                                    bool is_answer_true) {
    bool is_allowed = set->allowlist.count && bs_allowlist_has(&set->allowlist, hash, NULL);
    const struct bs_ageing_calls *ageing = set->structure->ageing;
    if (ageing && (is_answer_true || is_allowed)) {
        BS_TRY((was_new ? ageing->add_as_new : ageing->add_as_repeat)(set->contents, hash));
    } else {
        struct bs_bundle one = {.kernel = set->kernel,
                                .keys = {BS_HASH_ITEMS, &hash, 1},
                                .only_new = !was_new || !is_answer_true || is_allowed};
        uint8_t unwanted;
        size_t done;
        BS_TRY(set->structure->add(set->contents, &one, &unwanted, &done));
    }
    if (is_allowed)
        bs_allowlist_remove(&set->allowlist, hash, NULL);
    return BITSIFT_OK;
}

static bitsift_status add_with_answers(bitsift_set *set, bitsift_items items,
                                       const uint8_t *was_new, size_t *done) {
    bitsift_hash hashes[BS_BUNDLE_KEYS];
    size_t count;
    bitsift_status hashing = bs_hash_items(set, items, hashes, NULL, &count);
    size_t first_for_subdomains = count;
    struct bs_access access;
    bitsift_status status = bs_begin_write(set, &access);
    if (status == BITSIFT_OK && items.keys)
        status = bs_note_subdomain_entries(set, (struct bs_keys){BS_BYTE_ITEMS, items.keys, count},
                                           &first_for_subdomains);
    while (*done < count && status == BITSIFT_OK) {
        status = add_one_again(set, hashes[*done], was_new[*done], *done != first_for_subdomains);
        *done += status == BITSIFT_OK;
    }
    return bs_end(&access, status < 0 ? status : hashing);
}

/* Says whether there was a limit left. Only a Bloom filter heeds the first. */
static bool lift_a_limit(bitsift_options *options) {
    if (!(options->flags & BITSIFT_OVERFILL)) {
        options->flags |= BITSIFT_OVERFILL;
        return true;
    }
    bool had_limit = options->flags & BITSIFT_NO_GROW || options->max_bytes;
    options->flags &= ~(uint32_t)BITSIFT_NO_GROW;
    options->max_bytes = 0;
    return had_limit;
}

static bitsift_status add_all_again(bitsift_set *set, bitsift_items items, const uint8_t *was_new) {
    /* A text's answer tells nothing of its features, so it is simply added. */
    if (items.keys && bs_compares_texts(&set->options))
        was_new = NULL;
    for (size_t at = 0; at < items.count;) {
        bitsift_items some = bs_bundle_of_items(items, at);
        uint8_t unwanted[BS_BUNDLE_KEYS];
        size_t done = 0;
        bitsift_status status = was_new ? add_with_answers(set, some, was_new + at, &done)
                                        : bitsift_add_items(set, some, false, unwanted, &done);
        at += done;
        if (status != BITSIFT_ERROR_FULL || !lift_a_limit(&set->options))
            BS_TRY(status);
    }
    return BITSIFT_OK;
}

bitsift_status bitsift_add_again(bitsift_set *set, bitsift_items items, const uint8_t *was_new) {
    uint32_t own_overfill = set->options.flags & BITSIFT_OVERFILL;
    bitsift_status status = add_all_again(set, items, was_new);
    set->options.flags = (set->options.flags & ~(uint32_t)BITSIFT_OVERFILL) | own_overfill;
    return status;
}
