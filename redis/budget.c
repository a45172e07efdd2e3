#include "budget.h"

#include "freeing.h"
#include "settings.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* Asking the server for its memory takes some microseconds; smaller sizes are left to the check
 * that it makes before each command. */
enum { LEAST_CHECKED_BYTES = 64 << 10 };

enum { HUGE_PAGE_BYTES = 2 << 20, LEAST_HUGE_BYTES = 32 << 20 };

/* Only the main thread allocates; others only free. */
static struct {
    bool is_open, has_limits, met_filter_limit;
    Context *context;
    uint64_t bytes;
} budget;

static _Atomic uint64_t bytes_of_all_filters;

uint64_t allocated_bytes(void) {
    return bytes_of_all_filters;
}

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

void apply_budget_to(bitsift_set *set) {
    if (bitsift_bitmap_of(set))
        bitsift_bitmap_waive_limit(bitsift_bitmap_of(set), !budget.has_limits);
}

static double number_after(const char *text, const char *label) {
    const char *found = text ? strstr(text, label) : NULL;
    return found ? strtod(found + strlen(label), NULL) : 0;
}

static double share_of_keys_that_expire(void) {
    Info *info = server.GetServerInfo(NULL, "keyspace");
    double keys = 0, expiring = 0;
    for (int i = 0; i < settings.databases; i++) {
        char name[16];
        snprintf(name, sizeof name, "db%d", i);
        const char *counts = server.ServerInfoGetFieldC(info, name);
        keys += number_after(counts, "keys=");
        expiring += number_after(counts, ",expires=");
    }
    server.FreeServerInfo(NULL, info);
    return keys > 0 ? expiring / keys : 0;
}

/* A server that evicts is always near its limit, and makes room afterwards. Under a volatile policy
 * it can drop only the keys that expire, and does not say how large they are. So the filters, which
 * are few and large, are taken to stay, and the other keys to be of one size. */
static uint64_t bytes_that_stay(const char *policy, uint64_t used) {
    uint64_t filters = bytes_of_all_filters;
    if (strstr(policy, "allkeys"))
        return budget.bytes;
    if (strstr(policy, "volatile") && used > filters)
        return used - (uint64_t)((double)(used - filters) * share_of_keys_that_expire());
    return used;
}

static bool fits_maxmemory(uint64_t size) {
    if (!(server.GetContextFlags(budget.context) & CONTEXT_HAS_MAXMEMORY))
        return true;
    Info *info = server.GetServerInfo(NULL, "memory");
    uint64_t most = server.ServerInfoGetFieldUnsigned(info, "maxmemory", NULL);
    uint64_t staying =
        bytes_that_stay(server.ServerInfoGetFieldC(info, "maxmemory_policy"),
                        server.ServerInfoGetFieldUnsigned(info, "used_memory", NULL));
    server.FreeServerInfo(NULL, info);
    return size + staying <= most;
}

bool can_afford(uint64_t size) {
    if (!budget.has_limits)
        return true;
    uint64_t limit = (uint64_t)settings.max_filter_bytes;
    budget.met_filter_limit = size > limit || budget.bytes > limit - size;
    return !budget.met_filter_limit && (size < LEAST_CHECKED_BYTES || fits_maxmemory(size));
}

/* On small pages each probe of a large filter also misses the TLB, which doubles its cost. But
 * the first touch of a huge page stalls the server while the kernel clears it. */
static void *with_huge_pages(char *memory, size_t size) {
    size_t lead = -(uintptr_t)memory % HUGE_PAGE_BYTES;
    if (memory && settings.wants_huge_pages && size >= LEAST_HUGE_BYTES)
        madvise(memory + lead, (size - lead) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return memory;
}

static void *allocate_within_budget(size_t size) {
    if (!budget.is_open)
        return server.Calloc(1, size);
    if (!can_afford(size))
        return NULL;
    budget.bytes += size;
    if (server.TryCalloc)
        return with_huge_pages(server.TryCalloc(1, size), size);
    void *memory = with_huge_pages(server.TryAlloc(size), size);
    return memory ? memset(memory, 0, size) : NULL;
}

static void *allocate_zeroed(void *context, size_t size) {
    (void)context;
    void *memory = allocate_within_budget(size);
    if (memory)
        bytes_of_all_filters += server.MallocSize(memory);
    return memory;
}

static void release(void *context, void *memory) {
    (void)context;
    if (!memory)
        return;
    bytes_of_all_filters -= server.MallocSize(memory);
    free_block(memory);
}

const bitsift_allocator server_allocator = {allocate_zeroed, release, NULL};

const char *error_for(bitsift_status status) {
    static char reply[128];
    const char *cause = bitsift_status_text(status);
    if (status == BITSIFT_ERROR_MEMORY && budget.met_filter_limit)
        cause = "the filter would pass bitsift.max-filter-bytes";
    else if (status == BITSIFT_ERROR_MEMORY)
        cause = "not enough memory, or the filter would pass maxmemory";
    snprintf(reply, sizeof reply, "ERR %s", cause);
    return reply;
}
