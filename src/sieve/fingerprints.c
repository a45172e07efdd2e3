#include "bitsift_fingerprints.h"

#include "kernels/kernels.h"

#include <string.h>

_Static_assert(BITSIFT_SECRET_BYTES == offsetof(struct bs_secret, word_mask),
               "all before the masks is random");

struct bitsift_secret {
    struct bs_secret constants;
};

bitsift_secret *bitsift_secret_create(const void *bytes) {
    bitsift_secret *secret = (void *)bs_allocate_aligned(&bs_default_allocator, sizeof *secret);
    if (!secret)
        return NULL;
    memcpy(&secret->constants, bytes, BITSIFT_SECRET_BYTES);
    secret->constants.word_mask = secret->constants.head_mask = UINT64_MAX;
    return secret;
}

void bitsift_secret_free(bitsift_secret *secret) {
    bs_release_aligned(&bs_default_allocator, (void *)secret, sizeof *secret);
}

struct printing {
    const bitsift_secret *secret;
    bitsift_hash *fingerprints;
};

static void print_forms(void *context, size_t first, const bitsift_key *forms, size_t count) {
    const struct printing *printing = context;
    struct bs_print prints[BS_PRINTS_AT_ONCE];
    bs_kernel()->print_keys(&printing->secret->constants, forms, count, 0, prints);
    for (size_t i = 0; i < count; i++)
        printing->fingerprints[first + i] =
            (bitsift_hash){prints[i].word, (uint64_t)bs_head_of(prints[i]) << (64 - BS_HEAD_BITS)};
}

bitsift_status bitsift_fingerprint(const bitsift_secret *secret, const bitsift_info *info,
                                   const bitsift_key *keys, size_t count,
                                   bitsift_hash *fingerprints, size_t *done) {
    struct printing printing = {secret, fingerprints};
    return bitsift_visit_normal_forms(info, keys, count, print_forms, &printing, done);
}
