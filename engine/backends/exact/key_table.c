/* A hash table whose buckets are cache lines of eight slots. A slot has a tag of 16 bits from the
 * key's hash, and the key's place and size. A key goes into the first bucket with room, from the
 * one that its hash names on. Nothing is ever removed or moved, except when the table grows.
 *
 * A new key nearly always costs one cache miss. A repeat costs another for the earlier key's bytes.
 * To wait for those would be slow, so a key whose tag matches is put aside while they are
 * prefetched. That cannot change the order between equal keys, as they are all put aside at the
 * same slot. */
#include "backends/exact/key_table.h"

#include "common/memory.h"
#include "records/records.h"
#include "records/scan.h"

enum { SLOTS = 8, GROUP = 128, GROWTH = 2, LEAST_BUCKETS = 64 };

/* Keys a bucket. A fuller table is slower, so it is planned to be that only where the buckets are
 * most of its memory. At the most, a search for a new key reads about two buckets. */
static const double roomy_load = 4.5, tight_load = 6, most_load = 6.5;

typedef uint16_t tag_row __attribute__((vector_size(SLOTS * sizeof(uint16_t))));

struct bucket {
    tag_row tags; /* 0 in a free slot; the used ones come first */
    uint32_t low_places[SLOTS];
    uint8_t high_places[SLOTS], size_codes[SLOTS];
};

/* A search, which stands at some bucket. */
struct probe {
    struct bucket *bucket;
    uint16_t tag;
};

static struct probe start_probe(const struct key_table *table, bitsift_hash hash) {
    uint64_t mixed = mix_hash(hash, TABLE_USE);
    uint16_t tag = (uint16_t)(mixed >> 8);
    return (struct probe){table->buckets + scale_hash(mixed, table->bucket_count), tag ? tag : 1};
}

static void step_on(const struct key_table *table, struct probe *probe) {
    if (++probe->bucket == table->buckets + table->bucket_count)
        probe->bucket = table->buckets;
}

/* It has bit 2i for each slot i with that tag. */
static uint32_t match_slots(const struct bucket *bucket, uint16_t tag) {
    return mask_of((piece_matches)(bucket->tags == tag)) & 0x5555;
}

static unsigned first_slot(uint32_t matches) {
    return (unsigned)__builtin_ctz(matches) / 2;
}

static uint64_t place_in(const struct bucket *bucket, unsigned slot) {
    return (uint64_t)bucket->high_places[slot] << 32 | bucket->low_places[slot];
}

static bitsift_key key_in(const struct key_table *table, const struct bucket *bucket,
                          unsigned slot) {
    return key_at(&table->store, place_in(bucket, slot), bucket->size_codes[slot]);
}

static void prefetch_key_in(const struct key_table *table, const struct bucket *bucket,
                            unsigned slot) {
    const char *bytes = bytes_at(&table->store, place_in(bucket, slot));
    __builtin_prefetch(bytes);
    __builtin_prefetch(bytes + bucket->size_codes[slot]);
}

static void fill_slot(struct probe probe, uint32_t free_slots, uint64_t place, uint8_t code) {
    unsigned slot = first_slot(free_slots);
    probe.bucket->tags[slot] = probe.tag;
    probe.bucket->low_places[slot] = (uint32_t)place;
    probe.bucket->high_places[slot] = (uint8_t)(place >> 32);
    probe.bucket->size_codes[slot] = code;
}

/* ---- Searching. In these, `adding` is the table if a new key is to go into it, or else NULL. ----
 */

ALWAYS_INLINE void note_new(struct key_table *adding, struct probe probe, uint32_t free_slots,
                            bitsift_key key) {
    if (!adding)
        return;
    fill_slot(probe, free_slots, store_key(&adding->store, key), size_code(key));
    adding->count++;
}

/* Says whether the key is surely new. Otherwise the probe stands at a bucket that may have it. */
ALWAYS_INLINE bool passes_all_tags(const struct key_table *table, struct key_table *adding,
                                   struct probe *probe, bitsift_key key) {
    for (; !match_slots(probe->bucket, probe->tag); step_on(table, probe)) {
        uint32_t free_slots = match_slots(probe->bucket, 0);
        if (free_slots) {
            note_new(adding, *probe, free_slots, key);
            return true;
        }
    }
    return false;
}

ALWAYS_INLINE bool differs_from_all(const struct key_table *table, struct key_table *adding,
                                    struct probe probe, bitsift_key key) {
    for (;; step_on(table, &probe)) {
        for (uint32_t left = match_slots(probe.bucket, probe.tag); left; left &= left - 1)
            if (are_same_bytes(key_in(table, probe.bucket, first_slot(left)), key))
                return false;
        uint32_t free_slots = match_slots(probe.bucket, 0);
        if (free_slots) {
            note_new(adding, probe, free_slots, key);
            return true;
        }
    }
}

/* The keys of a group whose tags have matched. */
struct asides {
    size_t count;
    struct probe probes[GROUP];
    uint32_t indexes[GROUP];
};

ALWAYS_INLINE void prefetch_asides(const struct key_table *table, const struct asides *asides) {
    for (size_t i = 0; i < asides->count; i++) {
        struct probe probe = asides->probes[i];
        prefetch_key_in(table, probe.bucket, first_slot(match_slots(probe.bucket, probe.tag)));
    }
}

ALWAYS_INLINE void compare_asides(const struct key_table *table, struct key_table *adding,
                                  struct asides *asides, const bitsift_key *keys, uint8_t *is_new) {
    for (size_t i = 0; i < asides->count; i++) {
        uint32_t index = asides->indexes[i];
        is_new[index] = differs_from_all(table, adding, asides->probes[i], keys[index]);
    }
    asides->count = 0;
}

/* Prefetches come in bursts of their own, so that many wait for the TLB at once. Spread among the
 * other work, they made a run a tenth slower. */
ALWAYS_INLINE void search(const struct key_table *table, struct key_table *adding,
                          const struct hashed_keys *batch, uint8_t *is_new) {
    const bitsift_key *keys = batch->keys;
    struct asides asides;
    asides.count = 0;
    for (size_t first = 0; first < batch->count; first += GROUP) {
        const uint32_t *order = batch->order + first;
        size_t count = smaller(batch->count - first, GROUP);
        struct probe probes[GROUP];
        for (size_t i = 0; i < count; i++) {
            probes[i] = start_probe(table, batch->hashes[order[i]]);
            __builtin_prefetch(probes[i].bucket);
        }
        compare_asides(table, adding, &asides, keys, is_new);
        for (size_t i = 0; i < count; i++) {
            if (passes_all_tags(table, adding, &probes[i], keys[order[i]])) {
                is_new[order[i]] = 1;
                continue;
            }
            __builtin_prefetch(keys[order[i]].data);
            __builtin_prefetch(end_of(keys[order[i]]));
            asides.probes[asides.count] = probes[i];
            asides.indexes[asides.count++] = order[i];
        }
        prefetch_asides(table, &asides);
    }
    compare_asides(table, adding, &asides, keys, is_new);
}

void add_new_keys(struct key_table *table, const struct hashed_keys *keys, uint8_t *is_new) {
    search(table, table, keys, is_new);
}

void find_new_keys(const struct key_table *table, const struct hashed_keys *keys, uint8_t *is_new) {
    search(table, NULL, keys, is_new);
}

/* ---- Growing ---- */

/* A slot has too little of its hash to be moved by that, so its key is hashed again. */
static void move_buckets(struct key_table *table, const struct bucket *old, size_t count) {
    bitsift_key keys[GROUP];
    bitsift_hash hashes[GROUP];
    uint64_t places[GROUP];
    size_t size = 0;
    for (const struct bucket *bucket = old; bucket < old + count; bucket++) {
        for (unsigned slot = 0; slot < SLOTS && bucket->tags[slot]; slot++) {
            prefetch_key_in(table, bucket, slot);
            places[size] = place_in(bucket, slot);
            keys[size++] = key_in(table, bucket, slot);
        }
    }
    if (size == 0)
        return;
    hash_keys_exactly(table->hashing, keys, size, hashes);
    for (size_t i = 0; i < size; i++) {
        struct probe probe = start_probe(table, hashes[i]);
        while (!match_slots(probe.bucket, 0))
            step_on(table, &probe);
        fill_slot(probe, match_slots(probe.bucket, 0), places[i], size_code(keys[i]));
    }
}

static void resize_buckets(struct key_table *table, uint64_t count) {
    struct bucket *old = table->buckets;
    uint64_t old_count = table->bucket_count;
    table->buckets = count ? allocate_pages(count * sizeof *old) : NULL;
    table->bucket_count = count;
    for (uint64_t first = 0; table->count && first < old_count; first += GROUP / SLOTS)
        move_buckets(table, old + first, smaller(old_count - first, GROUP / SLOTS));
    if (old)
        let_go(old);
}

/* For that many keys of that mean size, or for as many of them as the budget can hold. */
static uint64_t buckets_for(const struct key_table *table, uint64_t keys, double key_bytes) {
    double load = key_bytes < sizeof(struct bucket) / 2.0 ? tight_load : roomy_load;
    /* Even keys that stay in a file leave some of the budget, for those that do not. */
    double most = (double)table->budget / ((key_bytes + 1) * load + sizeof(struct bucket));
    return smaller((uint64_t)((double)keys / load) + LEAST_BUCKETS, (uint64_t)most);
}

static uint64_t spare_bytes(const struct key_table *table) {
    return table->budget - smaller(table_bytes(table), table->budget);
}

static bool holds(uint64_t buckets, uint64_t keys) {
    return (double)keys <= (double)buckets * most_load;
}

static bool grow(struct key_table *table, uint64_t needed, bool may_pass_budget) {
    double key_bytes = (double)table->store.copied / (double)larger(table->count, 1);
    uint64_t buckets = smaller(buckets_for(table, GROWTH * needed, key_bytes),
                               spare_bytes(table) / sizeof(struct bucket));
    bool is_worth_it = holds(buckets, needed + needed / 8);
    if (is_worth_it || may_pass_budget)
        resize_buckets(table, is_worth_it ? buckets : needed / 4 + 1);
    return is_worth_it || may_pass_budget;
}

bool make_room(struct key_table *table, const struct hashed_keys *keys, bool may_pass_budget) {
    uint64_t needed = table->count + keys->count;
    if (!holds(table->bucket_count, needed) && !grow(table, needed, may_pass_budget))
        return false;
    uint64_t allowance = spare_bytes(table);
    if (may_pass_budget)
        allowance = larger(allowance, keys->stored_bytes + 1);
    return reserve_key_bytes(&table->store, keys->stored_bytes, allowance);
}

/* ---- A table's life ---- */

struct key_table *make_key_table(const struct hashing *hashing, uint64_t budget) {
    struct key_table *table = allocate_zeroed(sizeof *table);
    table->hashing = hashing;
    table->budget = budget;
    return table;
}

void expect_keys(struct key_table *table, uint64_t count, uint64_t bytes) {
    uint64_t buckets =
        larger(buckets_for(table, count, (double)bytes / (double)larger(count, 1)), 1);
    table->count = 0;
    resize_buckets(table, 0);
    if (table->store.bytes + buckets * sizeof(struct bucket) > table->budget + table->budget / 32)
        clear_key_store(&table->store);
    rewind_key_store(&table->store);
    resize_buckets(table, buckets);
}

uint64_t table_bytes(const struct key_table *table) {
    return table->bucket_count * sizeof(struct bucket) + table->store.bytes;
}

void free_key_table(struct key_table *table) {
    table->count = 0;
    resize_buckets(table, 0);
    clear_key_store(&table->store);
    release(table);
}
