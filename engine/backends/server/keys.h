/* Sending a batch of keys to a set in a server. */
#ifndef BACKENDS_SERVER_KEYS_H
#define BACKENDS_SERVER_KEYS_H

#include "backends/server/session.h"

struct remote_outcome {
    bitsift_status status; /* BITSIFT_ERROR_IO if the message has the cause */
    size_t answered;       /* the keys before the first that has no answer */
    const char *message;
};

/* Each gives every key its answer or NO_ANSWER. */
struct remote_outcome send_keys(struct remote *remote, enum verb verb, const bitsift_key *keys,
                                size_t count, uint8_t *answers);
struct remote_outcome claim_bands(struct remote *remote, const bitsift_key *texts, size_t count,
                                  uint8_t *answers);

#endif
