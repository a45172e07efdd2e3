/* A table's annex counts the copies of fingerprints that its stages' lines do not hold. Those are
 * the copies after the first, and the rare fingerprint that found no place in its page.
 *
 * It is a hash table with linear probing, and doubles when it is three quarters full. While it is
 * still in a file, a key must be fetched before any other call for it. */
#ifndef BS_ANNEX_H
#define BS_ANNEX_H

#include "pages/dense.h"

/* These are the bytes of the file. A record with no copies is free, and all zeros. */
struct bs_annex_record {
    uint64_t low, high; /* the fingerprint times 256, plus its stage */
    uint64_t copies;
};

enum { BS_LEAST_ANNEX_BYTES = 8 * sizeof(struct bs_annex_record) };

struct bs_annex {
    struct bs_dense records; /* their number is a power of two */
    uint64_t count;          /* of those in use */
};

struct bs_annex_key {
    bs_uint128 fingerprint;
    size_t stage;
};

static inline uint64_t bs_annex_bytes(const struct bs_annex *annex) {
    return annex->records.region.bytes;
}

static inline uint64_t bs_annex_length(const struct bs_annex *annex) {
    return bs_annex_bytes(annex) / sizeof(struct bs_annex_record);
}

/* How many more records it takes before it must grow. */
static inline uint64_t bs_annex_room(const struct bs_annex *annex) {
    uint64_t most = bs_annex_length(annex) / 4 * 3;
    return most - bs_min(annex->count, most);
}

/* The copies in the record at `index`, and whose they are. The annex must be loaded. */
uint64_t bs_annex_at(const struct bs_annex *annex, uint64_t index, struct bs_annex_key *key);

/* Whether a loaded annex has as many records as it says, each where a search finds it. */
bool bs_annex_is_sound(const struct bs_annex *annex);

/* Reads the pages that calls for this key need, until the next bs_dense_expect. */
bitsift_status bs_annex_fetch(struct bs_annex *annex, struct bs_annex_key key);

uint64_t bs_annex_copies(const struct bs_annex *annex, struct bs_annex_key key);

/* BITSIFT_ERROR_FULL if it would have to grow past `max_bytes`. A failure changes nothing. */
bitsift_status bs_annex_add(struct bs_annex *annex, struct bs_annex_key key, uint64_t copies,
                            uint64_t max_bytes);

/* Takes one copy out, if there is any. Returns how many there were. */
uint64_t bs_annex_take(struct bs_annex *annex, struct bs_annex_key key);

#endif
