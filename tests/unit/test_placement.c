/* Where keys land in a blocked stage. A weak placement shows in the rate only at many millions of
 * keys, so these tests look at each segment's line and bits directly. Each also holds the placement
 * of release 0.1 to the same check, which it must fail. */
#include "support.h"

#include "insides.h"
#include "structures/blocked/sweep.h"

#include <math.h>

enum { SEGMENTS = 4, LINE_BITS = 16, MAX_KEY_BYTES = 256, OLD = 2, NEW = 0 };

/* A size at each end of every range that the hash treats in its own way. */
static const size_t sizes[] = {3, 8, 16, 31, 32, 64, 96, 97, 128, 192, 193};

struct stage {
    bitsift_set *set;
    struct bs_geometry geometry;
};

static struct stage stage_of(const bitsift_options *options) {
    bitsift_set *set = make_set(options);
    struct bs_geometry geometry = filter_of(set)->row.stages[0].shape.geometry;
    geometry.segment_length = 1 << LINE_BITS;
    geometry.lanes = BS_LANES;
    return (struct stage){set, geometry};
}

/* All that a segment uses of a key: 16 bits for its line, and 6 for its bit in each lane. */
static uint64_t used_bits(const struct stage *stage, bitsift_hash hash, unsigned segment) {
    struct bs_place place = bs_place_in(&stage->geometry, hash, segment);
    uint64_t bits = place.cache_line;
    for (unsigned lane = 0; lane < BS_LANES; lane++)
        bits = bits << 6 | (place.positions >> 8 * lane & 63);
    return bits;
}

static bitsift_hash hash_of(const struct stage *stage, const uint8_t *key, size_t size) {
    int64_t integer;
    if (stage->set->options.keys != BITSIFT_KEYS_INT)
        return stage->set->kernel->hash_bytes(key, size, stage->set->options.seed);
    memcpy(&integer, key, sizeof integer);
    return bs_hash_int(integer, stage->set->options.seed);
}

/* How far, at worst, the chance that an input bit flips a used bit lies from a half. */
static double worst_bias(const struct stage *stage, size_t size, unsigned samples) {
    uint64_t random = size;
    double worst = 0;
    for (size_t bit = 0; bit < size * 8; bit++) {
        unsigned flips[SEGMENTS][64] = {{0}};
        for (unsigned sample = 0; sample < samples; sample++) {
            uint64_t words[MAX_KEY_BYTES / 8];
            uint8_t *key = (uint8_t *)words;
            for (size_t i = 0; i * 8 < size; i++)
                words[i] = next_random(&random);
            bitsift_hash before = hash_of(stage, key, size);
            key[bit / 8] ^= (uint8_t)(1 << bit % 8);
            bitsift_hash after = hash_of(stage, key, size);
            for (unsigned segment = 0; segment < SEGMENTS; segment++) {
                uint64_t changed =
                    used_bits(stage, before, segment) ^ used_bits(stage, after, segment);
                for (unsigned i = 0; i < 64; i++)
                    flips[segment][i] += changed >> i & 1;
            }
        }
        for (unsigned segment = 0; segment < SEGMENTS; segment++)
            for (unsigned i = 0; i < 64; i++)
                worst = fmax(worst, fabs((double)flips[segment][i] / samples - 0.5));
    }
    return worst;
}

/* Six standard deviations: chance passes that once in 500 million counts. */
static double bias_limit(unsigned samples) {
    return 6 * 0.5 / sqrt(samples);
}

TEST(every_bit_of_a_key_moves_every_bit_of_each_segment) {
    enum { SAMPLES = 200, INTEGER_SAMPLES = 4000 };
    struct stage texts = stage_of(NULL), integers = stage_of(OPTIONS(.keys = BITSIFT_KEYS_INT));
    struct stage old = stage_of(OPTIONS(.keys = BITSIFT_KEYS_INT, .imitated_version = OLD));
    for (size_t i = 0; i < COUNT(sizes); i++)
        assert_true(worst_bias(&texts, sizes[i], SAMPLES) < bias_limit(SAMPLES));
    assert_true(worst_bias(&integers, 8, INTEGER_SAMPLES) < bias_limit(INTEGER_SAMPLES));
    assert_false(worst_bias(&old, 8, INTEGER_SAMPLES) < bias_limit(INTEGER_SAMPLES));
    bitsift_free(texts.set);
    bitsift_free(integers.set);
    bitsift_free(old.set);
}

/* A family writes key `number`, and no two numbers give one key. */
typedef void family(uint64_t number, uint8_t *key, size_t size);

enum { FAMILY_BITS = 19, FAMILY_KEYS = 1 << FAMILY_BITS };

/* Scatters the number's bits, so that the keys differ in all `places` and not in 19 of them. */
static uint64_t scattered(uint64_t number, size_t places) {
    uint64_t mask = places < 64 ? (UINT64_C(1) << places) - 1 : UINT64_MAX;
    return number * UINT64_C(0x9e3779b97f4a7c15) & mask;
}

/* As floats that are 1 or -1. A short key has few words, so it takes more bits of each. */
static void top_bits_of_words(uint64_t number, uint8_t *key, size_t size) {
    size_t words = size / 4, per_word = (FAMILY_BITS + words - 1) / words;
    uint64_t bits = scattered(number, words * per_word);
    for (size_t i = 0; i < words; i++, bits >>= per_word) {
        uint32_t word = 0x3f800000 ^ (uint32_t)(bits << (32 - per_word));
        memcpy(key + 4 * i, &word, sizeof word);
    }
}

/* As text in fields of four bytes, each of which ends in one of a few digits. */
static void last_bytes_of_fields(uint64_t number, uint8_t *key, size_t size) {
    size_t fields = size / 4, per_field = (FAMILY_BITS + fields - 1) / fields;
    uint64_t bits = scattered(number, fields * per_field);
    memset(key, ' ', size);
    for (size_t i = 0; i < fields; i++, bits >>= per_field)
        key[4 * i + 3] = (uint8_t)('0' + (bits & ((1U << per_field) - 1)));
}

/* One bit in each quarter of the key. */
static void sparse(uint64_t number, uint8_t *key, size_t size) {
    size_t quarter = size * 8 / 4;
    for (size_t i = 0; i < 4; i++, number /= 27) {
        size_t bit = i * quarter + (number % 27 + 1) * quarter / 27 - 1;
        key[bit / 8] |= (uint8_t)(1 << bit % 8);
    }
}

static void counter(uint64_t number, uint8_t *key, size_t size) {
    for (size_t i = size; number; number >>= 8)
        key[--i] = (uint8_t)number;
}

/* Ten blocks in the number's order. */
static void permuted_blocks(uint64_t number, uint8_t *key, size_t size) {
    enum { BLOCKS = 10 };
    uint8_t blocks[BLOCKS] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
    size_t block_size = size >= 8 * BLOCKS ? 8 : size / BLOCKS;
    for (size_t left = BLOCKS; left > 0; number /= left--) {
        memset(key + (left - 1) * block_size, blocks[number % left] << 4, block_size);
        blocks[number % left] = blocks[left - 1];
    }
}

/* How many of the values equal an earlier one. */
static uint64_t count_repeats(const uint64_t *values) {
    enum { SLOT_BITS = FAMILY_BITS + 1, SLOTS = 1 << SLOT_BITS };
    static uint32_t slots[SLOTS];
    memset(slots, 0, sizeof slots);
    uint64_t repeats = 0;
    for (uint32_t i = 0; i < FAMILY_KEYS; i++) {
        uint64_t slot = values[i] * UINT64_C(0xd1342543de82ef95) >> (64 - SLOT_BITS);
        while (slots[slot] && values[slots[slot] - 1] != values[i])
            slot = (slot + 1) % SLOTS;
        repeats += slots[slot] != 0;
        slots[slot] = i + 1;
    }
    return repeats;
}

/* No two keys may agree in all 64 used bits, and as many as chance gives in the line and
 * two lanes. */
static bool collides_as_by_chance(const struct stage *stage, family *write_key, size_t size) {
    enum { FEW_BITS = LINE_BITS + 12, CHECKED_SEGMENTS = 3 };
    static bitsift_hash hashes[FAMILY_KEYS];
    static uint64_t values[FAMILY_KEYS];
    const double expected = (double)FAMILY_KEYS * FAMILY_KEYS / 2 / (1 << FEW_BITS);
    for (uint64_t number = 0; number < FAMILY_KEYS; number++) {
        uint8_t key[MAX_KEY_BYTES] = {0};
        write_key(number, key, size);
        hashes[number] = hash_of(stage, key, size);
    }
    bool is_sound = true;
    for (unsigned segment = 0; segment < CHECKED_SEGMENTS; segment++) {
        for (size_t i = 0; i < FAMILY_KEYS; i++)
            values[i] = used_bits(stage, hashes[i], segment);
        is_sound &= count_repeats(values) == 0;
        for (size_t i = 0; i < FAMILY_KEYS; i++)
            values[i] >>= 64 - FEW_BITS;
        is_sound &= fabs((double)count_repeats(values) - expected) < 6 * sqrt(expected);
    }
    return is_sound;
}

TEST(structured_keys_collide_in_a_segment_only_by_chance) {
    family *const families[] = {top_bits_of_words, last_bytes_of_fields, sparse, counter,
                                permuted_blocks};
    struct stage texts = stage_of(NULL), old = stage_of(OPTIONS(.imitated_version = OLD));
    struct stage integers = stage_of(OPTIONS(.keys = BITSIFT_KEYS_INT));
    for (size_t f = 0; f < COUNT(families); f++)
        for (size_t s = 0; s < COUNT(sizes); s++)
            if ((sizes[s] >= 16 || families[f] == counter) &&
                !collides_as_by_chance(&texts, families[f], sizes[s]))
                fail_msg("family %zu, size %zu", f, sizes[s]);
    assert_true(collides_as_by_chance(&integers, top_bits_of_words, 8));
    assert_true(collides_as_by_chance(&integers, counter, 8));
    assert_false(collides_as_by_chance(&old, top_bits_of_words, 128));
    bitsift_free(texts.set);
    bitsift_free(integers.set);
    bitsift_free(old.set);
}

/* The false positives among as many other keys, over what the filter's bits predict. */
static double excess_on_signs(uint64_t imitated_version) {
    enum { KEYS = 3000000, SIZE = 128 };
    bitsift_set *set = make_set(
        OPTIONS(.capacity = KEYS, .error_rate = 1e-3, .imitated_version = imitated_version));
    double hits = 0;
    for (uint64_t number = 0; number < 2 * KEYS; number++) {
        uint8_t key[SIZE];
        top_bits_of_words(number, key, SIZE);
        if (number < KEYS)
            bitsift_add(set, key, SIZE);
        else
            hits += bitsift_may_contain(set, key, SIZE) == BITSIFT_YES;
    }
    double excess = hits / KEYS / rate_of(set);
    bitsift_free(set);
    return excess;
}

TEST(the_rate_holds_for_vectors_of_signs) {
    assert_true(excess_on_signs(NEW) < 1.1);
    assert_false(excess_on_signs(OLD) < 1.1);
}

/* A seed used to shift the integers, so that key + 1 with one seed was key with another. */
static unsigned shared_false_positives(uint64_t imitated_version) {
    enum { KEYS = 10000, PROBES = 100000 };
    const uint64_t step = bs_hash_int(1, 0).low;
    bitsift_set *sets[2];
    for (unsigned i = 0; i < 2; i++) {
        sets[i] = make_set(OPTIONS(.keys = BITSIFT_KEYS_INT, .capacity = KEYS, .error_rate = 0.01,
                                   .seed = 7 + i * step, .imitated_version = imitated_version));
        add_range(sets[i], 1 - (int64_t)i, KEYS);
    }
    unsigned shared = 0;
    for (int64_t key = 2 * KEYS; key < 2 * KEYS + PROBES; key++)
        shared += bitsift_may_contain_int(sets[0], key + 1) == BITSIFT_YES &&
                  bitsift_may_contain_int(sets[1], key) == BITSIFT_YES;
    bitsift_free(sets[0]);
    bitsift_free(sets[1]);
    return shared;
}

TEST(a_seed_gives_integers_unrelated_bits) {
    assert_true(shared_false_positives(NEW) < 30);
    assert_false(shared_false_positives(OLD) < 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_bit_of_a_key_moves_every_bit_of_each_segment),
        cmocka_unit_test(structured_keys_collide_in_a_segment_only_by_chance),
        cmocka_unit_test(the_rate_holds_for_vectors_of_signs),
        cmocka_unit_test(a_seed_gives_integers_unrelated_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
