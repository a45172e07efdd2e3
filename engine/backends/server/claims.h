/* A run's claims on the items of a set in a server. redis/claiming.c is the other side.
 *
 * The server ends a claim with its connection, and lets another run take it if this one falls
 * silent. So a thread speaks up for the run while that waits for its input or its reader. The run
 * also keeps the items that it has printed, to claim them again after a new connection or on
 * another node. */
#ifndef BACKENDS_SERVER_CLAIMS_H
#define BACKENDS_SERVER_CLAIMS_H

#include "backends/server/session.h"

/* Each of these three needs the cluster's lock, from before the first until after the last. */

/* BITSIFT.CLAIM, to be followed by packed items. */
void begin_claim(struct remote *remote, struct request *request, size_t subset);
/* As exchange, and sends again any claim that the server has turned down for the moment. */
const char *exchange_claims(struct remote *remote, struct request *requests, size_t count);
/* Where the items that were new are to be packed. */
struct buffer *kept_claims(struct remote *remote, size_t subset, bool are_digests);

/* Gives up what was not confirmed. */
void close_claims(struct remote *remote);

#endif
