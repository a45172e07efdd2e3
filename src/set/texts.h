/* A set that compares texts, as the other files of this folder see it. */
#ifndef BS_TEXTS_H
#define BS_TEXTS_H

#include "set/items.h"
#include "similar/features.h"

struct bs_feature_range {
    bitsift_hash *hashes;
    uint8_t *is_absent;
    size_t count;
};

struct bs_feature_range bs_features_in(bitsift_text_range texts);

/* What the verdicts need to know of a set. It is taken with access, and is used without. */
struct bs_filling {
    const struct bs_structure *structure;
    bitsift_info info;
};

struct bs_filling bs_filling_of(const bitsift_set *set);
/* For texts whose features have just been added. Unless they are one, the set has not grown. */
void bs_judge_texts(bitsift_text_range texts, struct bs_filling filling, uint8_t *is_new);

/* The saved one, with the handle's own overlap if it has one. */
struct bs_comparison bs_comparison_of(const bitsift_set *set);

static inline bool bs_are_texts(const bitsift_set *set, struct bs_keys keys) {
    return keys.type != BS_HASH_ITEMS && bs_compares_texts(&set->options);
}

bs_bundle_change bs_add_texts;

/* These two are for callers that already have access. */
bitsift_status bs_find_texts(const bitsift_set *set, struct bs_keys keys, uint8_t *found);
bitsift_status bs_explain_text(const bitsift_set *set, struct bs_keys text, bitsift_cause *cause,
                               char *entry, size_t *entry_size);

#endif
