/* The union of two tables. Copies add up, so every add to either can still be undone by a removal.
 *
 * A fingerprint can be shortened but not lengthened. So each of the other table's stages goes into
 * one of ours whose fingerprints are no longer, if one has room. Otherwise it becomes a new stage.
 * The work is done on a copy, so that a failure changes nothing. */
#include "structures/table/table.h"

#include "base/status.h"

struct merging {
    struct bs_table *into;
    size_t our_stage;
    uint64_t missing; /* fingerprints that our stage does not have */
    const char *obstacle;
};

/* ---- Listing a stage ---- */

typedef bitsift_status visitor(struct merging *merging, bitsift_hash mixed, uint64_t copies);

static bs_uint128 least_fingerprint_of(const struct bs_slot_geometry *geometry, uint64_t home) {
    unsigned high_bits = (unsigned)bs_min(geometry->fingerprint_bits, 64);
    bs_uint128 high = (((bs_uint128)home << high_bits) + geometry->lines - 1) / geometry->lines;
    return high << (geometry->fingerprint_bits - high_bits);
}

/* It is the first one of the slot's home that ends in the slot's bits. */
static bs_uint128 fingerprint_in(const struct bs_slot_geometry *geometry, uint64_t line,
                                 struct bs_slot slot) {
    uint64_t home = slot.tag & BS_TAG_MOVED ? line ^ bs_way_of(geometry, slot.tag) : line;
    bs_uint128 least = least_fingerprint_of(geometry, home);
    bs_uint128 kept = slot.rest << BS_TAG_BITS | slot.tag % BS_TAG_MOVED;
    return least + ((kept - least) & bs_low_bits(BS_TAG_BITS + geometry->rest_bits));
}

/* Permutes the numbers below a power of two. An annex is sorted by hash, so in their own order its
 * records would pile up in one run of the annex that takes them, and each would search all of it.
 */
static uint64_t shuffled(uint64_t index, uint64_t length) {
    index = index * UINT64_C(0x9e3779b97f4a7c15) & (length - 1);
    return index ^ index >> (bs_highest_bit(length) + 1) / 2;
}

static bitsift_status visit_copies(const struct bs_table *table, size_t stage, visitor *visit,
                                   struct merging *merging) {
    const struct bs_slot_geometry *geometry = &table->row.stages[stage].shape.slotted;
    for (uint64_t line = 0; line < geometry->lines; line++) {
        const uint8_t *bytes = bs_line_in(table->row.stages[stage].bits.words, line);
        for (unsigned i = 0; i < bs_used_slots(geometry, bytes); i++) {
            bs_uint128 found = fingerprint_in(geometry, line, bs_read_slot(geometry, bytes, i));
            BS_TRY(visit(merging, bs_mixed_hash_of(geometry, found), 1));
        }
    }
    for (uint64_t i = 0, length = bs_annex_length(&table->annex); i < length; i++) {
        struct bs_annex_key key;
        uint64_t copies = bs_annex_at(&table->annex, shuffled(i, length), &key);
        if (copies && key.stage == stage)
            BS_TRY(visit(merging, bs_mixed_hash_of(geometry, key.fingerprint), copies));
    }
    return BITSIFT_OK;
}

/* ---- Finding it a place ---- */

static bitsift_status count_missing(struct merging *merging, bitsift_hash mixed, uint64_t copies) {
    (void)copies;
    struct bs_table_keys key = bs_mixed_keys(&mixed, 1);
    uint8_t answer;
    bs_visit_stage(merging->into, merging->our_stage, &key, false, &answer);
    merging->missing += answer != BS_FOUND;
    return BITSIFT_OK;
}

static bool has_room_for(struct merging *merging, const struct bs_table *other, size_t theirs) {
    uint64_t room = bs_stage_room(&merging->into->row.stages[merging->our_stage]);
    if (room >= other->row.stages[theirs].count)
        return true;
    merging->missing = 0;
    visit_copies(other, theirs, count_missing, merging);
    return room >= merging->missing;
}

static bool choose_our_stage(struct merging *merging, const struct bs_table *other, size_t theirs) {
    unsigned their_bits = other->row.stages[theirs].shape.slotted.fingerprint_bits;
    for (size_t ours = merging->into->row.length; ours-- > 0;) {
        merging->our_stage = ours;
        if (merging->into->row.stages[ours].shape.slotted.fingerprint_bits <= their_bits &&
            has_room_for(merging, other, theirs))
            return true;
    }
    return false;
}

static bitsift_status refuse(struct merging *merging, const char *obstacle) {
    merging->obstacle = obstacle;
    return BITSIFT_ERROR_FULL;
}

static bitsift_status append_stage(struct merging *merging, const struct bs_stage *theirs) {
    struct bs_table *table = merging->into;
    struct bs_total total = bs_table_total(table);
    if (table->row.options->flags & BITSIFT_NO_GROW || total.stages == BS_MAX_TABLE_STAGES)
        return refuse(merging, "the first table has no room and cannot grow; create both with a "
                               "capacity for all their keys");
    uint64_t bytes = total.bytes + total.annex_bytes + theirs->shape.bytes;
    if (bytes > bs_byte_limit(table->row.options))
        return refuse(merging, "the union would pass the first table's memory cap; create it with "
                               "a higher one");
    merging->our_stage = table->row.length;
    return bs_row_append(&table->row, &theirs->shape);
}

/* ---- The merge ---- */

static bitsift_status put(struct merging *merging, bitsift_hash mixed, uint64_t copies) {
    bitsift_status status = bs_table_put(merging->into, merging->our_stage, mixed, copies);
    if (status == BITSIFT_ERROR_FULL)
        return refuse(merging, "the keys that both tables have would pass the first one's memory "
                               "cap; create it with a higher one");
    return status;
}

static bool keeps_rate(const struct bs_table *table) {
    struct bs_total total = bs_table_total(table);
    return bs_slotted_stages_keep_rate(table->row.options, &total);
}

/* A stage that takes no more keys needs only the share of the rate that it has used. */
static bitsift_status close_stages_for_rate(struct merging *merging) {
    struct bs_table *table = merging->into;
    for (size_t i = 0; i < table->row.length && !keeps_rate(table); i++) {
        struct bs_stage *stage = &table->row.stages[i];
        stage->shape.capacity = bs_max(stage->count, 1);
        stage->shape.error_rate = bs_table_rate(&stage->shape, stage->shape.capacity);
    }
    if (!keeps_rate(table))
        return refuse(merging, "the union would break the first table's error rate; create both "
                               "with a capacity for all their keys");
    return BITSIFT_OK;
}

static bitsift_status merge_stages(struct merging *merging, const struct bs_table *other) {
    size_t stages_before = merging->into->row.length;
    for (size_t theirs = 0; theirs < other->row.length; theirs++) {
        if (other->row.stages[theirs].count == 0)
            continue;
        if (!choose_our_stage(merging, other, theirs))
            BS_TRY(append_stage(merging, &other->row.stages[theirs]));
        BS_TRY(visit_copies(other, theirs, put, merging));
    }
    if (merging->into->row.length > stages_before)
        BS_TRY(close_stages_for_rate(merging));
    bs_table_choose_open_stage(merging->into);
    return BITSIFT_OK;
}

/* Leaves the union in `merging->into` if it succeeds. */
static bitsift_status make_union(const struct bs_table *table, const struct bs_table *other,
                                 struct merging *merging) {
    void *copy = NULL;
    bitsift_status status = bs_table_copy(table, table->row.options, &copy);
    *merging = (struct merging){.into = copy};
    if (status == BITSIFT_OK)
        status = merge_stages(merging, other);
    if (status < 0 && copy)
        bs_table_release(copy);
    return status;
}

bitsift_status bs_table_merge(void *table, const void *other) {
    struct merging merging;
    BS_TRY(make_union(table, other, &merging));
    bs_table_replace(table, merging.into);
    return BITSIFT_OK;
}

const char *bs_table_merge_obstacle(const void *table, const void *other) {
    struct merging merging;
    if (make_union(table, other, &merging) == BITSIFT_OK)
        bs_table_release(merging.into);
    return merging.obstacle;
}
