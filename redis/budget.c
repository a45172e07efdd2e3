#include "budget.h"

#include "settings.h"

#include <stdio.h>
#include <string.h>

/* Asking the server for its memory takes some microseconds; smaller sizes are left to the check
 * that it makes before each command. */
enum { LEAST_CHECKED_BYTES = 64 << 10 };

/* Only the main thread allocates; others only free. */
static struct {
    bool is_open, has_limits, met_filter_limit;
    Context *context;
    uint64_t bytes;
} budget;

void open_budget(Context *context, uint64_t bytes) {
    int exempt =
        CONTEXT_IS_REPLICA | CONTEXT_IS_REPLICATED | CONTEXT_IS_LOADING | CONTEXT_IS_ASYNC_LOADING;
    budget.is_open = true;
    budget.has_limits = !(server.GetContextFlags(context) & exempt);
    budget.met_filter_limit = false;
    budget.context = context;
    budget.bytes = bytes;
}

void close_budget(void) {
    budget.is_open = budget.has_limits = false;
}

static bool fits_maxmemory(uint64_t size) {
    int flags = server.GetContextFlags(budget.context);
    if (!(flags & CONTEXT_HAS_MAXMEMORY))
        return true;
    Info *info = server.GetServerInfo(NULL, "memory");
    uint64_t most = server.ServerInfoGetFieldUnsigned(info, "maxmemory", NULL);
    uint64_t used = server.ServerInfoGetFieldUnsigned(info, "used_memory", NULL);
    server.FreeServerInfo(NULL, info);
    /* A server that evicts is always near its limit, and makes room afterwards. */
    return size + (flags & CONTEXT_EVICTS ? budget.bytes : used) <= most;
}

bool can_afford(uint64_t size) {
    if (!budget.has_limits)
        return true;
    uint64_t limit = (uint64_t)settings.max_filter_bytes;
    budget.met_filter_limit = size > limit || budget.bytes > limit - size;
    return !budget.met_filter_limit && (size < LEAST_CHECKED_BYTES || fits_maxmemory(size));
}

static void *allocate_zeroed(void *context, size_t size) {
    (void)context;
    if (!budget.is_open)
        return server.Calloc(1, size);
    if (!can_afford(size))
        return NULL;
    budget.bytes += size;
    if (server.TryCalloc)
        return server.TryCalloc(1, size);
    void *memory = server.TryAlloc(size);
    return memory ? memset(memory, 0, size) : NULL;
}

static void release(void *context, void *memory) {
    (void)context;
    server.Free(memory);
}

const bitsift_allocator server_allocator = {allocate_zeroed, release, NULL};

const char *error_for(bitsift_status status) {
    static char reply[128];
    snprintf(reply, sizeof reply, "ERR %s",
             status != BITSIFT_ERROR_MEMORY ? bitsift_status_text(status)
             : budget.met_filter_limit      ? "the filter would pass bitsift.max-filter-bytes"
                                       : "not enough memory, or the filter would pass maxmemory");
    return reply;
}
