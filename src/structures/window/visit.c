/* Taking keys to the stages of a filter with a window, and looking them up. */
#include "structures/window/window.h"

#include "base/status.h"

static uint64_t page_for(const struct bs_stage *stage, struct bs_window_key key) {
    return bs_first_line(&stage->shape.slotted, key) / BS_PAGE_CACHE_LINES;
}

bitsift_status bs_window_prepare(const struct bs_window *window, const bitsift_hash *hashes,
                                 size_t count, struct bs_window_key *keys) {
    const uint64_t salt = window->row.salt;
    for (size_t i = 0; i < count; i++)
        keys[i] = bs_window_key_of(hashes[i], salt);
    for (size_t s = 0; s < window->row.length; s++) {
        struct bs_stage *stage = &window->row.stages[s];
        BS_TRY(bs_dense_expect(&stage->bits, count));
        for (size_t i = 0; i < count && !stage->bits.words; i++)
            BS_TRY(bs_dense_cache_page(&stage->bits, page_for(stage, keys[i])));
    }
    return BITSIFT_OK;
}

/* For a stage that is not loaded. */
static size_t visit_pages(const struct bs_window *window, const struct bs_stage *stage,
                          const struct bs_window_sweep *sweep) {
    struct bs_window_sweep one = *sweep;
    one.line_mask = BS_PAGE_CACHE_LINES - 1;
    one.count = 1;
    for (size_t i = 0; i < sweep->count; i++) {
        one.keys = &sweep->keys[i];
        one.lives = &sweep->lives[i];
        one.words = bs_dense_page(&stage->bits, page_for(stage, *one.keys));
        if (!window->row.kernel->visit_window(&one))
            return i;
        if (one.inserts && !*one.lives)
            one.room--;
    }
    return sweep->count;
}

static void note_changes(struct bs_stage *stage, const struct bs_window_sweep *sweep,
                         size_t settled) {
    for (size_t i = 0; i < settled && bs_dense_wants_changes(&stage->bits); i++) {
        uint8_t life = sweep->lives[i];
        bool has_written = life ? sweep->renews && life < BS_FULL_LIFE : sweep->inserts;
        if (has_written)
            bs_dense_note_change(&stage->bits, page_for(stage, sweep->keys[i]) * BS_PAGE_WORDS);
    }
}

size_t bs_visit_window_stage(const struct bs_window *window, size_t number,
                             struct bs_window_sweep sweep) {
    struct bs_stage *stage = &window->row.stages[number];
    sweep.words = stage->bits.words;
    sweep.line_mask = UINT64_MAX;
    sweep.geometry = &stage->shape.slotted;
    size_t settled =
        sweep.words ? window->row.kernel->visit_window(&sweep) : visit_pages(window, stage, &sweep);
    if (sweep.inserts || sweep.renews)
        note_changes(stage, &sweep, settled);
    return settled;
}

void bs_find_window_holders(const struct bs_window *window, uint64_t clock, size_t skipped,
                            const struct bs_window_key *keys, size_t count,
                            struct bs_holders *holders) {
    uint8_t lives[BS_BUNDLE_KEYS];
    struct bs_window_sweep sweep = {
        .stamp = bs_stamp_at(window, clock), .keys = keys, .count = count, .lives = lives};
    memset(holders->stages, 0, count);
    memset(holders->lives, 0, count);
    for (size_t stage = window->row.length; stage-- > 0;) {
        if (stage == skipped ||
            !bs_count_alive(window, window->row.stages[stage].census.entries, clock))
            continue;
        bs_visit_window_stage(window, stage, sweep);
        for (size_t i = 0; i < count; i++) {
            holders->stages[i] = lives[i] ? (uint8_t)stage : holders->stages[i];
            holders->lives[i] = lives[i] ? lives[i] : holders->lives[i];
        }
    }
}

static bitsift_status look_up(const struct bs_window *window, uint64_t clock,
                              struct bs_bundle *bundle, struct bs_holders *holders) {
    struct bs_window_key keys[BS_BUNDLE_KEYS];
    size_t count = bundle->keys.count;
    BS_TRY(bs_window_prepare(window, bs_bundle_hashes(bundle), count, keys));
    bs_find_window_holders(window, clock, BS_NO_STAGE, keys, count, holders);
    return BITSIFT_OK;
}

bitsift_status bs_window_test(const void *window, struct bs_bundle *bundle, uint8_t *found) {
    struct bs_holders holders;
    size_t count = bundle->keys.count;
    BS_TRY(look_up(window, bs_present_clock(window), bundle, &holders));
    for (size_t i = 0; i < count; i++)
        found[i] = holders.lives[i] != 0;
    return BITSIFT_OK;
}

bitsift_status bs_window_find_expiries(const void *window, struct bs_bundle *bundle,
                                       uint64_t *expiries) {
    struct bs_holders holders;
    uint64_t clock = bs_present_clock(window), ends[BS_FULL_LIFE + 1] = {0};
    BS_TRY(look_up(window, clock, bundle, &holders));
    for (unsigned life = 1; life <= BS_FULL_LIFE; life++)
        ends[life] = bs_end_of_life(window, clock, life);
    for (size_t i = 0; i < bundle->keys.count; i++)
        expiries[i] = ends[bs_min(holders.lives[i], BS_FULL_LIFE)];
    return BITSIFT_OK;
}
