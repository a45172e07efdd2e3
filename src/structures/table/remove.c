/* Removing keys from a table, and counting their copies. table.h tells why removal is safe. */
#include "structures/table/table.h"

#include "base/status.h"
#include "kernels/table_page.h"

bool bs_take_from_stage(struct bs_stage *stage, bitsift_hash mixed) {
    const struct bs_slot_geometry *geometry = &stage->shape.slotted;
    uint64_t *page = bs_dense_page(&stage->bits, bs_page_for(stage, mixed));
    unsigned home = bs_home_line(geometry, mixed) % BS_PAGE_CACHE_LINES;
    bs_note_table_change(stage, mixed);
    return bs_take_from_page(geometry, page, home, bs_slot_for(geometry, mixed));
}

static uint64_t copies_in(const struct bs_table *table, size_t stage, bitsift_hash mixed) {
    struct bs_table_keys key = bs_mixed_keys(&mixed, 1);
    uint8_t answer;
    bs_visit_stage(table, stage, &key, false, &answer);
    if (answer == BS_ABSENT)
        return 0;
    uint64_t in_line = answer == BS_FOUND;
    return in_line + bs_annex_copies(&table->annex, bs_annex_key_for(table, stage, mixed));
}

static bool remove_copy(struct bs_table *table, bitsift_hash mixed) {
    size_t holder = 0;
    unsigned longest = 0;
    uint64_t copies = 0;
    for (size_t i = 0; i < table->row.length; i++) {
        unsigned bits = table->row.stages[i].shape.slotted.fingerprint_bits;
        uint64_t found = bits >= longest ? copies_in(table, i, mixed) : 0;
        if (found) {
            holder = i;
            longest = bits;
            copies = found;
        }
    }
    if (!copies)
        return false;
    /* The copy in the lines goes last, as lookups go by it. */
    if (!bs_annex_take(&table->annex, bs_annex_key_for(table, holder, mixed)))
        bs_take_from_stage(&table->row.stages[holder], mixed);
    bs_count_down(copies > 1 ? &table->repeats : &table->row.stages[holder].count);
    return true;
}

bitsift_status bs_table_remove(void *contents, struct bs_bundle *bundle, uint8_t *was_there,
                               size_t *done) {
    struct bs_table *table = contents;
    bitsift_hash mixed[BS_BUNDLE_KEYS];
    struct bs_table_keys keys = {.given = bundle->keys, .mixed = mixed};
    *done = 0;
    BS_TRY(bs_table_fetch(table, &keys, true));
    /* This also brings the keys' lines into the cache, many at a time. */
    bs_find_holders(table, BS_NO_STAGE, &keys, was_there);
    for (size_t i = 0; i < bundle->keys.count; i++)
        was_there[i] = was_there[i] != BS_ABSENT && remove_copy(table, mixed[i]);
    bs_table_choose_open_stage(table);
    *done = bundle->keys.count;
    return BITSIFT_OK;
}

bitsift_status bs_table_count_copies(const void *contents, bitsift_hash hash, uint64_t *copies) {
    const struct bs_table *table = contents;
    bitsift_hash mixed = bs_mix(hash, table->row.salt);
    struct bs_table_keys key = bs_mixed_keys(&mixed, 1);
    BS_TRY(bs_table_fetch(table, &key, true));
    *copies = 0;
    for (size_t i = 0; i < table->row.length; i++)
        *copies += copies_in(table, i, mixed);
    return BITSIFT_OK;
}
