/* Records from a file may be placed anyhow, or fill the annex. So every search has an end. */
#include "structures/table/annex.h"

#include "base/status.h"
#include "kernels/mixing.h"

enum { STAGE_BITS = 8, RECORD_WORDS = sizeof(struct bs_annex_record) / sizeof(uint64_t) };

#define NO_PLACE UINT64_MAX

static struct bs_annex_record *records_of(const struct bs_annex *annex) {
    return (struct bs_annex_record *)annex->records.words;
}

/* For an annex that is not loaded, where a record can lie across two pages. */
static uint64_t *word_of(const struct bs_annex *annex, uint64_t index, unsigned member) {
    uint64_t word = index * RECORD_WORDS + member;
    return bs_dense_page(&annex->records, word / BS_PAGE_WORDS) + word % BS_PAGE_WORDS;
}

static struct bs_annex_record record_at(const struct bs_annex *annex, uint64_t index) {
    if (records_of(annex))
        return records_of(annex)[index];
    return (struct bs_annex_record){*word_of(annex, index, 0), *word_of(annex, index, 1),
                                    *word_of(annex, index, 2)};
}

static struct bs_annex_record record_for(struct bs_annex_key key) {
    bs_uint128 packed = key.fingerprint << STAGE_BITS | key.stage;
    return (struct bs_annex_record){.low = (uint64_t)packed, .high = (uint64_t)(packed >> 64)};
}

uint64_t bs_annex_at(const struct bs_annex *annex, uint64_t index, struct bs_annex_key *key) {
    struct bs_annex_record record = record_at(annex, index);
    key->fingerprint = ((bs_uint128)record.high << 64 | record.low) >> STAGE_BITS;
    key->stage = record.low % (1 << STAGE_BITS);
    return record.copies;
}

static uint64_t first_choice(const struct bs_annex *annex, struct bs_annex_record record) {
    uint64_t word = bs_folded_product(record.low ^ record.high, UINT64_C(0x9e3779b97f4a7c15));
    return word & (bs_annex_length(annex) - 1);
}

bool bs_annex_is_sound(const struct bs_annex *annex) {
    uint64_t length = bs_annex_length(annex), mask = length - 1, records = 0, run = 0;
    while (run < length && record_at(annex, mask - run).copies)
        run++; /* the last run goes on at the start */
    for (uint64_t index = 0; index < length; index++) {
        struct bs_annex_record record = record_at(annex, index);
        if (record.copies && ((index - first_choice(annex, record)) & mask) > run)
            return false;
        run = record.copies ? run + 1 : 0;
        records += record.copies != 0;
    }
    return records == annex->count;
}

/* Reads the pages of the records from `index` up to the first free one, where any search ends. */
static bitsift_status fetch_run(struct bs_annex *annex, uint64_t index) {
    uint64_t length = bs_annex_length(annex);
    for (uint64_t tried = 0; tried < length && !records_of(annex); tried++, index++) {
        uint64_t word = index % length * RECORD_WORDS;
        BS_TRY(bs_dense_cache_page(&annex->records, word / BS_PAGE_WORDS));
        BS_TRY(bs_dense_cache_page(&annex->records, (word + RECORD_WORDS - 1) / BS_PAGE_WORDS));
        if (!record_at(annex, index % length).copies)
            break;
    }
    return BITSIFT_OK;
}

bitsift_status bs_annex_fetch(struct bs_annex *annex, struct bs_annex_key key) {
    return fetch_run(annex, first_choice(annex, record_for(key)));
}

/* Where the record's key is or would go. */
static uint64_t place_of(const struct bs_annex *annex, struct bs_annex_record wanted) {
    uint64_t length = bs_annex_length(annex), index = first_choice(annex, wanted);
    for (uint64_t tried = 0; tried < length; tried++) {
        struct bs_annex_record record = record_at(annex, index);
        if (!record.copies || (record.low == wanted.low && record.high == wanted.high))
            return index;
        index = (index + 1) & (length - 1);
    }
    return NO_PLACE;
}

static uint64_t copies_at(const struct bs_annex *annex, uint64_t index) {
    return index == NO_PLACE ? 0 : record_at(annex, index).copies;
}

uint64_t bs_annex_copies(const struct bs_annex *annex, struct bs_annex_key key) {
    return copies_at(annex, place_of(annex, record_for(key)));
}

static void store(struct bs_annex *annex, uint64_t index, struct bs_annex_record record) {
    if (records_of(annex)) {
        records_of(annex)[index] = record;
    } else {
        *word_of(annex, index, 0) = record.low;
        *word_of(annex, index, 1) = record.high;
        *word_of(annex, index, 2) = record.copies;
    }
    if (!bs_dense_wants_changes(&annex->records))
        return;
    /* A record can lie across two pages. */
    bs_dense_note_change(&annex->records, index * RECORD_WORDS);
    bs_dense_note_change(&annex->records, (index + 1) * RECORD_WORDS - 1);
}

static bitsift_status enlarge(struct bs_annex *annex, uint64_t max_bytes) {
    struct bs_annex larger = {0};
    if (2 * bs_annex_bytes(annex) > max_bytes)
        return BITSIFT_ERROR_FULL;
    if (annex->records.region.is_in_storage)
        BS_TRY(bs_region_load(&annex->records.region));
    BS_TRY(
        bs_dense_init(&larger.records, annex->records.allocator, 2 * bs_annex_bytes(annex), NULL));
    larger.records.region.is_reshaped = true;
    for (uint64_t i = 0; i < bs_annex_length(annex); i++) {
        struct bs_annex_record record = record_at(annex, i);
        if (record.copies) {
            store(&larger, place_of(&larger, record), record);
            larger.count++;
        }
    }
    bs_dense_release(&annex->records);
    *annex = larger;
    return BITSIFT_OK;
}

bitsift_status bs_annex_add(struct bs_annex *annex, struct bs_annex_key key, uint64_t copies,
                            uint64_t max_bytes) {
    struct bs_annex_record record = record_for(key);
    uint64_t index = place_of(annex, record), before = copies_at(annex, index);
    if (!before && (index == NO_PLACE || !bs_annex_room(annex))) {
        BS_TRY(enlarge(annex, max_bytes));
        index = place_of(annex, record);
    }
    /* A new record joins its run to the next, so the searches of other keys may now go on there. */
    if (!before)
        BS_TRY(fetch_run(annex, index + 1));
    record.copies = before + copies;
    store(annex, index, record);
    annex->count += !before;
    return BITSIFT_OK;
}

/* Later records move back into the gap where they can, so that no search ends there too soon. */
static void close_gap(struct bs_annex *annex, uint64_t gap) {
    uint64_t mask = bs_annex_length(annex) - 1, start = gap;
    for (uint64_t index = (start + 1) & mask; index != start; index = (index + 1) & mask) {
        struct bs_annex_record record = record_at(annex, index);
        if (!record.copies)
            break;
        uint64_t past_first_choice = (index - first_choice(annex, record)) & mask;
        if (past_first_choice >= ((index - gap) & mask)) {
            store(annex, gap, record);
            gap = index;
        }
    }
    store(annex, gap, (struct bs_annex_record){0});
}

uint64_t bs_annex_take(struct bs_annex *annex, struct bs_annex_key key) {
    struct bs_annex_record record = record_for(key);
    uint64_t index = place_of(annex, record), before = copies_at(annex, index);
    if (before > 1) {
        record.copies = before - 1;
        store(annex, index, record);
    } else if (before == 1) {
        close_gap(annex, index);
        bs_count_down(&annex->count);
    }
    return before;
}
