/* What the Redis module and its client in the tool must agree on. It is not installed, and is no
 * part of the library. */
#ifndef BITSIFT_PROTOCOL_H
#define BITSIFT_PROTOCOL_H

#include "bitsift_features.h"
#include "bitsift_sharing.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_SHARDS = 16384 };

/* What TYPE says of a set's key. */
#define VALUE_TYPE_NAME "bitsift--"

/* The replies that a client acts on. The words are RedisBloom's. */
#define REPLY_NOT_FOUND "ERR not found"
#define REPLY_EXISTS "ERR item exists"
/* How the refusal of RESERVE with EVICTABLE 0 starts. */
#define REPLY_MAY_EVICT "ERR the server may evict"

/* Options and info go over the wire under the names that bitsift/fields.h gives them. */
static inline size_t count_fields(const bitsift_field *(*field_at)(size_t index)) {
    size_t count = 0;
    while (field_at(count))
        count++;
    return count;
}

/* In a reply, the other types are integers. A seed may not fit one, as those are signed. */
static inline bool is_sent_as_text(const bitsift_field *field) {
    return field->type == BITSIFT_FIELD_SEED || field->type == BITSIFT_FIELD_RATE ||
           field->type == BITSIFT_FIELD_WORD;
}

struct field_text {
    char text[32];
};

/* The shortest digits that read back as the same number. */
static inline struct field_text fraction_as_text(double fraction) {
    struct field_text written;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(written.text, sizeof written.text, "%.*g", digits, fraction);
        if (strtod(written.text, NULL) == fraction)
            break;
    }
    return written;
}

static inline struct field_text field_as_text(const bitsift_field *field, const void *owner) {
    bitsift_value value = bitsift_get_field(field, owner);
    if (field->type == BITSIFT_FIELD_RATE)
        return fraction_as_text(value.rate);
    struct field_text written;
    if (field->type == BITSIFT_FIELD_WORD)
        snprintf(written.text, sizeof written.text, "%s", field->word((unsigned)value.number));
    else
        snprintf(written.text, sizeof written.text, "%" PRIu64, value.number);
    return written;
}

/* Packed items take two arguments: their form, and their bytes. Each key is its size, seven bits to
 * a byte and lowest first, and then its own bytes. Each digest is its 32 bytes. */
#define FORM_OF_KEYS "KEYS"
#define REPLY_OTHER_DIGESTS "ERR the set does not take these digests"

enum { MOST_SIZE_BYTES = 5, MOST_PACKED_ITEMS = 1 << 20 };

struct form {
    char text[96];
};

/* It has all that digests depend on, as the set may have been replaced since they were made. */
static inline struct form form_of_digests(const bitsift_info *info) {
    struct form form;
    int size = snprintf(form.text, sizeof form.text, "DIGESTS:%u:%u:%u:%u:%" PRIu64,
                        info->structure, info->keys, info->flags & BITSIFT_KEY_FLAGS, info->funnel,
                        info->seed == BITSIFT_AUTO_SEED ? 0 : info->seed);
    if (bitsift_compares_texts(info))
        snprintf(form.text + size, sizeof form.text - (size_t)size, ":%u:%u", info->bands,
                 info->rows);
    return form;
}

/* Returns the end of what it has written. */
static inline char *pack_key(char *out, bitsift_key key) {
    size_t size = key.size;
    for (; size > 127; size >>= 7)
        *out++ = (char)(size | 128);
    *out++ = (char)size;
    return (char *)memcpy(out, key.data, key.size) + key.size;
}

/* What BITSIFT.CLAIM answers for an item. The last means that another run has claimed it. */
enum { CLAIM_IS_SEEN = 0, CLAIM_IS_NEW = 1, CLAIM_IS_HELD = 2 };

/* The run is to make its claims again. */
#define REPLY_LAPSED "ERR the run has no claims on the set"
/* The run is to try again, as others may have to make their claims again first. */
#define REPLY_SETTLING "ERR the set has only just come to this node"

/* A run that has claims is heard from at least this often. */
enum { HEARTBEAT_MILLISECONDS = 200, SETTLING_MILLISECONDS = 5 * HEARTBEAT_MILLISECONDS };

/* The first chunk of BF.SCANDUMP and BF.LOADCHUNK. */
struct dump_header {
    char magic[8];
    uint64_t total; /* of the saved bytes that follow */
};

static inline struct dump_header dump_header_for(uint64_t total) {
    return (struct dump_header){{'B', 'I', 'T', 'S', 'I', 'F', 'T', '1'}, total};
}

/* What BITSIFT_ERROR_UNSUPPORTED means of a dump. */
#define REDISBLOOM_LIMITS                                                                          \
    "the filter has over 56 sub-filters, over 255 hashes or RedisBloom's early 32-bit hash, "      \
    "so it cannot be taken over; add its keys to a new filter"
_Static_assert(BITSIFT_MAX_IMPORTED_STAGES == 56 && BITSIFT_MAX_HASHES == 255,
               "the text names them");

/* The iterator that RedisBloom gives with a chunk, which ends after so many bytes of bits. */
static inline uint64_t redisbloom_iterator(uint64_t bytes_of_bits) {
    return bytes_of_bits + 1;
}

#endif
