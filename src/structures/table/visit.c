/* Taking keys to the stages of a table, and looking them up. */
#include "structures/table/table.h"

#include "base/status.h"

void bs_table_mix(const struct bs_table *table, struct bs_table_keys *keys) {
    if (keys->is_mixed)
        return;
    const bitsift_hash *hashes = keys->given.items;
    if (keys->given.type != BS_HASH_ITEMS) {
        table->row.kernel->hash_keys(keys->given, table->row.options->seed, keys->mixed);
        hashes = keys->mixed;
    }
    table->row.kernel->mix_hashes(hashes, keys->given.count, table->row.salt, keys->mixed);
    keys->is_mixed = true;
}

static bitsift_status fetch_annex(const struct bs_table *table, struct bs_table_keys *keys,
                                  bool is_needed) {
    struct bs_annex *annex = (struct bs_annex *)&table->annex;
    /* It must be loaded in the end even if it is never used, or the set would not become plain. */
    BS_TRY(bs_dense_expect(&annex->records, keys->given.count));
    if (!is_needed || annex->records.words)
        return BITSIFT_OK;
    bs_table_mix(table, keys);
    for (size_t s = 0; s < table->row.length; s++)
        for (size_t i = 0; i < keys->given.count; i++)
            BS_TRY(bs_annex_fetch(annex, bs_annex_key_for(table, s, keys->mixed[i])));
    return BITSIFT_OK;
}

bitsift_status bs_table_fetch(const struct bs_table *table, struct bs_table_keys *keys,
                              bool needs_annex) {
    size_t count = keys->given.count;
    for (size_t s = 0; s < table->row.length; s++) {
        struct bs_stage *stage = &table->row.stages[s];
        needs_annex |= stage->has_spilled;
        BS_TRY(bs_dense_expect(&stage->bits, count));
        if (stage->bits.words)
            continue;
        bs_table_mix(table, keys);
        for (size_t i = 0; i < count; i++)
            BS_TRY(bs_dense_cache_page(&stage->bits, bs_page_for(stage, keys->mixed[i])));
    }
    return fetch_annex(table, keys, needs_annex);
}

void bs_note_table_change(struct bs_stage *stage, bitsift_hash mixed) {
    if (bs_dense_wants_changes(&stage->bits))
        bs_dense_note_change(&stage->bits, bs_page_for(stage, mixed) * BS_PAGE_WORDS);
}

void bs_visit_stage(const struct bs_table *table, size_t number, struct bs_table_keys *keys,
                    bool add, uint8_t *answers) {
    const struct bs_stage *stage = &table->row.stages[number];
    const struct bs_slot_geometry *geometry = &stage->shape.slotted;
    const struct bs_kernel *kernel = table->row.kernel;
    if (stage->bits.words && keys->given.count > 1) {
        struct bs_table_sweep sweep = {.words = stage->bits.words,
                                       .geometry = geometry,
                                       .is_crowded = bs_is_crowded(stage),
                                       .seed = table->row.options->seed,
                                       .salt = table->row.salt,
                                       .keys = keys->given,
                                       .is_mixed = keys->is_mixed,
                                       .mixed = keys->mixed,
                                       .answers = answers};
        (add ? kernel->add_to_table : kernel->test_table)(&sweep);
        keys->is_mixed = true;
        return;
    }
    bs_table_mix(table, keys);
    for (size_t i = 0; i < keys->given.count; i++) {
        uint64_t *page = bs_dense_page(&stage->bits, bs_page_for(stage, keys->mixed[i]));
        answers[i] = (uint8_t)(add ? kernel->add_to_page : kernel->find_in_page)(geometry, page,
                                                                                 keys->mixed[i]);
    }
}

/* Gives only BS_FOUND or BS_ABSENT. */
static void ask_stage(const struct bs_table *table, size_t stage, struct bs_table_keys *keys,
                      uint8_t *answers) {
    size_t count = keys->given.count;
    bs_visit_stage(table, stage, keys, false, answers);
    if (!memchr(answers, BS_ASK_ANNEX, count))
        return;
    for (size_t i = 0; i < count; i++)
        if (answers[i] == BS_ASK_ANNEX)
            answers[i] = bs_is_spilled(table, stage, keys->mixed[i]) ? BS_FOUND : BS_ABSENT;
}

/* With one stage to ask, no keys need to be set aside for the next. */
static void find_only_holder(const struct bs_table *table, size_t stage, struct bs_table_keys *keys,
                             uint8_t *answers) {
    ask_stage(table, stage, keys, answers);
    for (size_t i = 0, count = keys->given.count; i < count; i++)
        answers[i] = answers[i] == BS_ABSENT ? BS_ABSENT : (uint8_t)(BS_HELD_BY + stage);
}

/* The newest stage goes first: it is the largest, and so the likeliest to have a key. */
void bs_find_holders(const struct bs_table *table, size_t skipped, struct bs_table_keys *keys,
                     uint8_t *answers) {
    if (table->row.length == 2 && skipped != BS_NO_STAGE) {
        find_only_holder(table, 1 - skipped, keys, answers);
        return;
    }
    bitsift_hash left[BS_BUNDLE_KEYS];
    uint16_t positions[BS_BUNDLE_KEYS] = {0};
    uint8_t is_absent[BS_BUNDLE_KEYS];
    size_t count = keys->given.count;
    for (size_t i = 0; i < count; i++)
        positions[i] = (uint16_t)i;
    memset(answers, BS_ABSENT, count);
    struct bs_table_keys remaining, *asked = keys;
    for (size_t stage = table->row.length; stage-- > 0 && count > 0;) {
        if (stage == skipped || table->row.stages[stage].count == 0)
            continue;
        ask_stage(table, stage, asked, is_absent);
        const bitsift_hash *mixed = asked->mixed;
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            uint16_t position = positions[i];
            answers[position] = is_absent[i] ? BS_ABSENT : (uint8_t)(BS_HELD_BY + stage);
            left[kept] = mixed[i];
            positions[kept] = position;
            kept += is_absent[i] != BS_FOUND;
        }
        count = kept;
        remaining = bs_mixed_keys(left, count);
        asked = &remaining;
    }
    bs_table_mix(table, keys);
}

bitsift_status bs_table_test(const void *contents, struct bs_bundle *bundle, uint8_t *found) {
    const struct bs_table *table = contents;
    bitsift_hash mixed[BS_BUNDLE_KEYS];
    struct bs_table_keys keys = {.given = bundle->keys, .mixed = mixed};
    BS_TRY(bs_table_fetch(table, &keys, false));
    if (table->row.length == 1)
        ask_stage(table, 0, &keys, found);
    else
        bs_find_holders(table, BS_NO_STAGE, &keys, found);
    for (size_t i = 0, count = bundle->keys.count; i < count; i++)
        found[i] = found[i] != BS_ABSENT;
    return BITSIFT_OK;
}
