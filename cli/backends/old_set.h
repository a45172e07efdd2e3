/* The set that has a name which a new set is to take. */
#ifndef BACKENDS_OLD_SET_H
#define BACKENDS_OLD_SET_H

#include "bitsift.h"
#include "common/buffer.h"

/* All zeros if the name is free. */
struct old_set {
    bitsift_info info; /* its struct_size is 0 if it cannot be read */
    size_t shards;
    struct buffer history; /* its note of that, unless keys were visited; the caller frees it */
    const char *damage;    /* unless NULL, why some or all of it cannot be read */
};

static inline bool is_described(const struct old_set *old) {
    return old->info.struct_size != 0;
}

static inline bool is_taken(const struct old_set *old) {
    return is_described(old) || old->damage;
}

static inline bool may_have_keys(const struct old_set *old) {
    return old->info.count || old->damage;
}

#endif
