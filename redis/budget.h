/* The server's allocator, held to maxmemory and to the limit for one filter. The limits are applied
 * here, not through max_bytes, which would shape the filter and so make replicas differ. */
#ifndef BUDGET_H
#define BUDGET_H

#include "bitsift_front_ends.h"
#include "server.h"

extern const bitsift_allocator server_allocator;

/* Until close_budget, allocations may fail, and count towards a filter that already has `bytes`.
 * What the primary or a file on disk has accepted meets no limit. Outside a budget, running out of
 * memory is the server's own affair, so that a snapshot is never written short. */
void open_budget(Context *context, uint64_t bytes);
void close_budget(void);

/* Holds a bitmap to its own max_bytes only while the budget has limits. Its memory depends on the
 * order of its changes and on when it was loaded, so a replica's may be larger than the primary's.
 */
void apply_budget_to(bitsift_set *set);

/* What the allocator has handed out, and not got back. */
uint64_t allocated_bytes(void);

/* Whether that much more would be granted. */
bool can_afford(uint64_t size);

/* An error reply for a failed call of the library, which names the limit that was met. */
const char *error_for(bitsift_status status);

#endif
