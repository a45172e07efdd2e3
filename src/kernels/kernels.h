/* A kernel is the library's hot loops, compiled for one instruction set. dispatch.c picks the best
 * that the CPU has. All kernels give the same results, so a saved set does not depend on
 * the CPU. */
#ifndef BS_KERNELS_H
#define BS_KERNELS_H

#include "kernels/placement.h"
#include "kernels/sieve_line.h"
#include "kernels/window_line.h"

/* How a caller gives its keys: each as a bitsift_hash, an int64_t or a bitsift_key. */
enum bs_item_type { BS_HASH_ITEMS, BS_INT_ITEMS, BS_BYTE_ITEMS };

struct bs_keys {
    enum bs_item_type type;
    const void *items;
    size_t count;
};

enum { BS_GROUP_KEYS = 16 };

/* One pass of a batch over some segments of a stage. Hashing is part of the pass so that it
 * overlaps the wait for memory. */
struct bs_sweep {
    uint64_t *words;
    struct bs_geometry geometry;
    unsigned first_segment, end_segment;
    uint64_t seed;
    struct bs_keys keys;
    bitsift_hash *hashes; /* gets each key's hash, if the keys are bytes */
    uint8_t *answers;
};

/* The same for a stage of a table. */
struct bs_table_sweep {
    uint64_t *words;
    const struct bs_slot_geometry *geometry;
    bool is_crowded;
    uint64_t seed, salt;
    struct bs_keys keys;
    bool is_mixed;       /* `mixed` has the keys already, and only their count is given */
    bitsift_hash *mixed; /* otherwise gets each key's mixed hash */
    uint8_t *answers;    /* each a bs_table_answer */
};

/* The same for a stage of a filter with a window. */
struct bs_window_sweep {
    uint64_t *words;
    uint64_t line_mask; /* all ones, or fewer if `words` is only the page of the keys */
    const struct bs_slot_geometry *geometry;
    uint32_t stamp; /* the low bits of the present generation */
    bool renews;    /* an entry that is found gets a full life */
    bool inserts;   /* a key that is not found gets an entry, */
    uint64_t room;  /* as long as there are no more of those than this */
    const struct bs_window_key *keys;
    size_t count;
    uint8_t *lives; /* gets the life that each key had, or 0 */
};

/* All that a call for one key needs of a filter with one stage, worked out beforehand. */
struct bs_lone_stage {
    uint64_t *words, *second_words; /* of the first two segments */
    uint64_t segment_length, position_bits;
    struct bs_draw factors;
    uint64_t int_factor, state_of_zero, int_step;
    uint64_t salt, seed;
    uint64_t three_piece_sizes;      /* how many sizes the fast hash takes so; none with a seed */
    uint64_t closed_lanes[BS_LANES]; /* for each turn */
    unsigned segments;
    /* Once the count has reached the capacity, adds go on to the slow calls. */
    uint64_t *count, capacity;
    const struct bs_one_key_calls *slow_calls;
};

/* Each does all the work for one key: it hashes it, visits its bits, and counts it if it is new. So
 * a public call can end in a jump to one of these. */
struct bs_one_key_calls {
    bitsift_status (*add_int)(const struct bs_lone_stage *stage, int64_t key);
    bitsift_status (*has_int)(const struct bs_lone_stage *stage, int64_t key);
    bitsift_status (*add_bytes)(const struct bs_lone_stage *stage, const void *key, size_t size);
    bitsift_status (*has_bytes)(const struct bs_lone_stage *stage, const void *key, size_t size);
};

/* Rising halfwords, at least one. With a width of 1 they are values. With 2 they are the first and
 * the last value of each run. */
struct bs_list {
    const uint16_t *items;
    uint32_t size, width;
};

struct bs_list_result {
    uint32_t size;   /* of the list that was written */
    uint32_t shared; /* the number of values that are in both lists */
};

/* A kernel may write this many halfwords past the end of a list. */
enum { BS_LIST_SLACK = 32 };

enum { BS_MINIMA_AT_ONCE = 112 };

struct bs_kernel {
    const char *name;
    /* Each sets the answer of a key that had a clear bit to 1. They take only whole groups, and
     * only the present placement in segments of at most UINT32_MAX cache lines. */
    void (*add_keys)(const struct bs_sweep *sweep);
    void (*test_keys)(const struct bs_sweep *sweep);
    /* An add says whether the key had a clear bit. */
    bool (*add_key)(uint64_t *words, const struct bs_geometry *geometry, bitsift_hash hash);
    bool (*has_key)(uint64_t *words, const struct bs_geometry *geometry, bitsift_hash hash);
    const struct bs_one_key_calls *(*one_key_calls)(const struct bs_geometry *geometry);
    /* For keys that were placed elsewhere. It sets the answer of each that had a clear bit to 1. */
    void (*visit_places)(uint64_t *words, const struct bs_place *places, size_t count, bool add,
                         uint8_t *answers);
    void (*add_to_table)(const struct bs_table_sweep *sweep);
    void (*test_table)(const struct bs_table_sweep *sweep);
    /* For one key, in the page of a table that has its home. */
    enum bs_table_answer (*add_to_page)(const struct bs_slot_geometry *geometry, uint64_t *page,
                                        bitsift_hash mixed);
    enum bs_table_answer (*find_in_page)(const struct bs_slot_geometry *geometry, uint64_t *page,
                                         bitsift_hash mixed);
    /* Returns how many keys it has settled. It stops at one for which it has no room or no slot. */
    size_t (*visit_window)(const struct bs_window_sweep *sweep);
    /* For up to BS_PRINTS_AT_ONCE keys. */
    void (*print_keys)(const struct bs_secret *secret, const bitsift_key *keys, size_t count,
                       uint32_t first_index, struct bs_print *prints);
    /* Looks for each fingerprint so many steps from its home, and puts it there if it is absent. It
     * keeps those that met a full line, in order, and returns how many. */
    size_t (*sieve_prints)(const struct bs_sieve_lines *lines, unsigned steps,
                           struct bs_print *prints, size_t count, uint8_t *is_new, uint64_t *added);
    void (*mix_hashes)(const bitsift_hash *hashes, size_t count, uint64_t salt,
                       bitsift_hash *mixed);
    size_t (*count_bytes)(const uint8_t *bytes, size_t size, uint8_t value);
    bitsift_hash (*hash_bytes)(const void *data, size_t size, uint64_t seed);
    void (*hash_keys)(struct bs_keys keys, uint64_t seed, bitsift_hash *hashes);
    /* Counts the bits of a OPERATION b and, unless `result` is NULL, stores them there. */
    uint64_t (*combine)(bitsift_operation operation, const uint64_t *a, const uint64_t *b,
                        uint64_t *result, size_t cache_lines);
    uint64_t (*count_bits)(const uint64_t *words, size_t cache_lines);
    /* The runs of set bits in a page. It may stop once it has counted more than `most`. */
    uint32_t (*count_runs)(const uint64_t *words, uint32_t most);
    /* Writes up to `capacity` set bits of a page from `from` on, each with `base` added. */
    size_t (*list_bits)(const uint64_t *words, uint32_t from, uint64_t base, uint64_t *values,
                        size_t capacity);
    /* Writes runs that do not touch, unless `runs` is NULL. */
    struct bs_list_result (*intersect_lists)(struct bs_list a, struct bs_list b, uint16_t *runs);
    /* All three lists have one width. */
    struct bs_list_result (*unite_lists)(struct bs_list a, struct bs_list b, uint16_t *out);
    size_t (*split_lines)(const char *text, size_t size, char terminator, bitsift_key *lines,
                          size_t capacity);
    size_t (*join_lines)(const bitsift_key *lines, const uint8_t *answers, size_t count,
                         uint8_t wanted, char terminator, char *out);
    /* Gives the normal forms of the leading URLs that surely need only lose a fragment, and says
     * how many those are. It heeds the URL rules among the flags, but not BITSIFT_IGNORE_CASE. */
    size_t (*cut_plain_urls)(const bitsift_key *urls, size_t count, uint32_t flags,
                             bitsift_key *normal);
    /* Copies the leading keys that are ASCII and fit the room, in lower case. Says how many. */
    size_t (*fold_ascii_keys)(const bitsift_key *keys, size_t count, char *room, size_t room_size,
                              bitsift_key *folded);
    /* Spells out the text's leading ASCII, and says how much that is. It may write 32 bytes more.
     */
    size_t (*spell_ascii)(const char *text, size_t size, char *out);
    /* For a text that is spelled out and has 128 NULs after it. Returns how many words it has.
     * Unless `line_ends` is NULL, that gets their number before each newline. */
    size_t (*hash_words)(const char *spelled, size_t size, bitsift_hash salts, uint64_t *hashes,
                         size_t *line_ends);
    /* Lowers minimum i of BS_MINIMA_AT_ONCE to each product of factor i and a run's quarter i
     * mod 4. All four are used, or two short texts would have equal minima by a chance of 2^-32. */
    void (*find_minima)(const bitsift_hash *runs, size_t count, const uint32_t *factors,
                        uint32_t *minima);
    uint64_t (*checksum)(const void *data, size_t size, uint64_t seed);
};

extern const struct bs_kernel bs_portable_kernel, bs_avx2_kernel, bs_avx512_kernel, bs_neon_kernel;

enum { BS_MAX_KERNELS = 3 };

/* Those that this CPU can run, best first. Returns how many. */
size_t bs_usable_kernels(const struct bs_kernel *kernels[BS_MAX_KERNELS]);

const struct bs_kernel *bs_kernel(void);

/* For tests: the kernel of sets made from now on. */
void bs_force_kernel(const struct bs_kernel *kernel);

static inline struct bs_keys bs_keys_slice(struct bs_keys keys, size_t first, size_t count) {
    size_t item_size = keys.type == BS_INT_ITEMS ? sizeof(int64_t) : sizeof(bitsift_key);
    _Static_assert(sizeof(bitsift_key) == sizeof(bitsift_hash), "item_size serves both");
    return (struct bs_keys){keys.type, (const char *)keys.items + first * item_size, count};
}

#endif
