/* Adding keys to a table. A key that no stage has goes into the open stage. For any other key, a
 * further copy is counted in the annex, unless only new keys are wanted. */
#include "structures/table/table.h"

#include "base/status.h"

/* ---- Counting ---- */

static bitsift_status add_to_annex(struct bs_table *table, size_t stage, bitsift_hash mixed,
                                   uint64_t copies) {
    uint64_t limit = bs_byte_limit(table->row.options);
    if (table->row.options->max_bytes)
        limit -= bs_min(limit, bs_table_total(table).bytes);
    return bs_annex_add(&table->annex, bs_annex_key_for(table, stage, mixed), copies, limit);
}

static bitsift_status add_repeats(struct bs_table *table, size_t stage, bitsift_hash mixed,
                                  uint64_t copies) {
    if (copies == 0)
        return BITSIFT_OK;
    BS_TRY(add_to_annex(table, stage, mixed, copies));
    table->repeats += copies;
    return BITSIFT_OK;
}

/* Counts a fingerprint if the stage's answer shows it to be new, and says whether it is. */
static bitsift_status count_if_new(struct bs_table *table, size_t number, bitsift_hash mixed,
                                   uint8_t answer) {
    struct bs_stage *stage = &table->row.stages[number];
    if (answer == BS_FOUND)
        return BITSIFT_NO;
    bs_note_table_change(stage, mixed);
    if (answer == BS_ASK_ANNEX) {
        if (bs_is_spilled(table, number, mixed))
            return BITSIFT_NO;
        BS_TRY(add_to_annex(table, number, mixed, 1));
        stage->has_spilled = true;
    }
    stage->count++;
    return BITSIFT_YES;
}

bitsift_status bs_table_put(struct bs_table *table, size_t stage, bitsift_hash mixed,
                            uint64_t copies) {
    const struct bs_stage *into = &table->row.stages[stage];
    uint64_t *page = bs_dense_page(&into->bits, bs_page_for(into, mixed));
    uint8_t answer = (uint8_t)table->row.kernel->add_to_page(&into->shape.slotted, page, mixed);
    bitsift_status is_new = count_if_new(table, stage, mixed, answer);
    BS_TRY(is_new);
    return add_repeats(table, stage, mixed, is_new ? copies - 1 : copies);
}

static bitsift_status account_for_key(struct bs_table *table, bitsift_hash mixed, bool only_new,
                                      uint8_t answer) {
    size_t stage = table->open_stage;
    if (answer >= BS_HELD_BY) {
        stage = (size_t)answer - BS_HELD_BY;
        answer = BS_FOUND;
    }
    bitsift_status is_new = count_if_new(table, stage, mixed, answer);
    if (is_new != BITSIFT_NO || only_new)
        return is_new;
    BS_TRY(add_repeats(table, stage, mixed, 1));
    return BITSIFT_NO;
}

/* The usual case, in which the annex has no part. Says whether it is that. */
static bool account_at_once(struct bs_table *table, const bitsift_hash *mixed, size_t count,
                            bool only_new, uint8_t *answers) {
    struct bs_stage *stage = bs_open_stage(table);
    size_t new_keys = table->row.kernel->count_bytes(answers, count, BS_ABSENT);
    if (new_keys < count && (!only_new || memchr(answers, BS_ASK_ANNEX, count)))
        return false;
    for (size_t i = 0; i < count && table->row.length > 1; i++)
        answers[i] = answers[i] == BS_ABSENT;
    for (size_t i = 0; i < count && bs_dense_wants_changes(&stage->bits); i++)
        if (answers[i])
            bs_note_table_change(stage, mixed[i]);
    stage->count += new_keys;
    return true;
}

bitsift_status bs_table_account(struct bs_table *table, const bitsift_hash *mixed, size_t count,
                                bool only_new, uint8_t *answers, size_t *done) {
    *done = count;
    if (account_at_once(table, mixed, count, only_new, answers))
        return BITSIFT_OK;
    for (size_t i = 0; i < count; i++) {
        bitsift_status is_new = account_for_key(table, mixed[i], only_new, answers[i]);
        if (is_new < 0) {
            *done = i;
            return is_new;
        }
        answers[i] = (uint8_t)is_new;
    }
    return BITSIFT_OK;
}

/* ---- Adding ---- */

static void visit_open_stage(const struct bs_table *table, struct bs_table_keys *keys,
                             uint8_t *answers) {
    if (table->row.length == 1) {
        bs_visit_stage(table, 0, keys, true, answers);
        return;
    }
    bs_find_holders(table, table->open_stage, keys, answers);
    bitsift_hash left[BS_BUNDLE_KEYS];
    uint16_t positions[BS_BUNDLE_KEYS] = {0};
    uint8_t found[BS_BUNDLE_KEYS];
    size_t count = 0;
    for (size_t i = 0; i < keys->given.count; i++) {
        left[count] = keys->mixed[i];
        positions[count] = (uint16_t)i;
        count += answers[i] == BS_ABSENT;
    }
    struct bs_table_keys remaining = bs_mixed_keys(left, count);
    bs_visit_stage(table, table->open_stage, &remaining, true, found);
    for (size_t i = 0; i < count; i++)
        answers[positions[i]] = found[i];
}

/* The open stage must have room for all of the keys that are new. */
static bitsift_status add_within_room(struct bs_table *table, struct bs_table_keys *keys,
                                      bool only_new, uint8_t *is_new, size_t *done) {
    size_t count = keys->given.count;
    struct bs_stage *stage = bs_open_stage(table);
    visit_open_stage(table, keys, is_new);
    bitsift_status status = bs_table_account(table, keys->mixed, count, only_new, is_new, done);
    /* The annex has failed, and the keys after that one are in the lines already. */
    for (size_t i = *done; i < count; i++)
        if (is_new[i] == BS_ABSENT)
            bs_take_from_stage(stage, keys->mixed[i]);
    return status;
}

/* Taking keys out again does not move others back to their slots. So where the annex may be refused
 * more memory, no key goes in beside one that can fail. A refused batch then leaves the same bytes
 * as its accepted keys alone, which is what a server's replica gets. Of new keys, only those that
 * were chosen against the hash could fill an empty annex, so a capped dedup keeps its speed. */
static bool must_mind_annex(const struct bs_table *table, size_t count, bool only_new) {
    bool is_capped = table->row.options->max_bytes && (!only_new || table->annex.count);
    return (is_capped || table->row.options->allocator->allocate_zeroed) &&
           bs_annex_room(&table->annex) < count;
}

/* For one key. If it finds no place in its page, its home is marked before the annex can fail. */
static bitsift_status add_beside_full_annex(struct bs_table *table, struct bs_table_keys *key,
                                            bool only_new, uint8_t *is_new, size_t *done) {
    struct bs_stage *stage = bs_open_stage(table);
    uint64_t line = bs_home_line(&stage->shape.slotted, *key->mixed);
    uint8_t *home = bs_line_in(bs_dense_page(&stage->bits, line / BS_PAGE_CACHE_LINES),
                               line % BS_PAGE_CACHE_LINES);
    unsigned header = bs_header_of(home);
    bitsift_status status = add_within_room(table, key, only_new, is_new, done);
    if (status < 0 && bs_header_of(home) != header)
        bs_set_header(home, header);
    return status;
}

/* How many leading keys the open stage surely has room for. Growth thus comes exactly at the first
 * new key past the capacity, however the keys were split into batches. */
static size_t count_fitting(const struct bs_table *table, struct bs_table_keys *keys) {
    uint64_t room = bs_stage_room(bs_open_stage(table));
    size_t count = keys->given.count;
    if (room >= count)
        return count;
    uint8_t answers[BS_BUNDLE_KEYS];
    bs_find_holders(table, BS_NO_STAGE, keys, answers);
    for (size_t i = 0; i < count; i++) {
        if (answers[i] != BS_ABSENT)
            continue;
        /* The key that fills the stage ends the part, as the next may open another stage. */
        if (room <= 1)
            return i + room;
        room--;
    }
    return count;
}

static bitsift_status grow(struct bs_table *table) {
    struct bs_total total = bs_table_total(table);
    struct bs_shape next;
    BS_TRY(bs_plan_if_allowed(bs_plan_next_table_stage, table->row.options, &total, &next));
    BS_TRY(bs_row_append(&table->row, &next));
    bs_table_choose_open_stage(table);
    return BITSIFT_OK;
}

/* Adds some leading keys or, if the first has no room, a stage. */
static bitsift_status add_part(struct bs_table *table, struct bs_table_keys *keys, bool only_new,
                               uint8_t *is_new, size_t *done) {
    bool minds_annex = must_mind_annex(table, keys->given.count, only_new);
    uint64_t annex_room = bs_annex_room(&table->annex);
    if (minds_annex) {
        /* This mixes all keys, and brings their lines into the cache many at a time. */
        if (!keys->is_mixed)
            bs_find_holders(table, BS_NO_STAGE, keys, is_new);
        keys->given.count = bs_max(annex_room, 1);
    }
    bs_table_choose_open_stage(table);
    keys->given.count = count_fitting(table, keys);
    if (!keys->given.count)
        return grow(table);
    return minds_annex && !annex_room ? add_beside_full_annex(table, keys, only_new, is_new, done)
                                      : add_within_room(table, keys, only_new, is_new, done);
}

bitsift_status bs_table_add(void *contents, struct bs_bundle *bundle, uint8_t *is_new,
                            size_t *done) {
    struct bs_table *table = contents;
    bitsift_hash mixed[BS_BUNDLE_KEYS];
    struct bs_table_keys keys = {.given = bundle->keys, .mixed = mixed};
    size_t count = bundle->keys.count;
    *done = 0;
    BS_TRY(bs_table_fetch(table, &keys, true));
    while (*done < count) {
        size_t added = 0;
        bitsift_status status = add_part(table, &keys, bundle->only_new, is_new + *done, &added);
        *done += added;
        BS_TRY(status);
        keys = bs_mixed_keys(mixed + *done, count - *done);
        /* The table has grown, and in the new stage the keys have other places in the annex. */
        if (!added)
            BS_TRY(bs_table_fetch(table, &keys, true));
    }
    return BITSIFT_OK;
}
