/* The set that has a name which a new set is to take. */
#ifndef BACKENDS_OLD_SET_H
#define BACKENDS_OLD_SET_H

#include "bitsift_front_ends.h"
#include "common/buffer.h"

/* All zeros if the name is free. */
struct old_set {
    bitsift_info info; /* its struct_size is 0 if it cannot be read */
    size_t shards;
    struct buffer history; /* its note of that, unless keys were visited; the caller frees it */
    const char *damage;    /* unless NULL, why some or all of it cannot be read */
};

typedef bitsift_status key_visitor(void *context, bitsift_key key);

/* Gets the keys that the user had allowed in an old set when it was replaced. */
struct heir {
    key_visitor *visit;
    /* Unless NULL, it follows the last key. It may change the new set, and says whether it could.
     */
    bool (*settle)(void *context);
    void *context;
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
