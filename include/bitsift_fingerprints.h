/* The sieve's hash, for a job whose keys are hashed in several processes. This header is not
 * installed, and the shared library does not export its calls.
 *
 * A work folder keeps fingerprints, so those of one secret must never change. */
#ifndef BITSIFT_FINGERPRINTS_H
#define BITSIFT_FINGERPRINTS_H

#include "bitsift_text.h"

#define BITSIFT_SECRET_BYTES 18648

typedef struct bitsift_secret bitsift_secret;

/* From so many random bytes. NULL if there is no memory. */
bitsift_secret *bitsift_secret_create(const void *bytes);
void bitsift_secret_free(bitsift_secret *secret);

/* For the keys that bitsift_visit_normal_forms takes. A fingerprint has 64 bits in `low`, and 25 at
 * the top of `high`. Any thread may call it at any time. */
bitsift_status bitsift_fingerprint(const bitsift_secret *secret, const bitsift_info *info,
                                   const bitsift_key *keys, size_t count,
                                   bitsift_hash *fingerprints, size_t *done);

#endif
