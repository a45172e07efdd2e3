/* A row of bytes that is made or read in order, a page at a time. It is for a structure that does
 * not lie in memory as it does in a file. */
#ifndef BS_PACKED_H
#define BS_PACKED_H

#include "pages/region.h"

/* A number takes seven bits a byte, lowest first. Each byte but its last has the top bit set. */
enum { BS_MAX_NUMBER_BYTES = 10 };

struct bs_packer {
    /* It gets each page. Only the last is short. */
    bitsift_status (*take_page)(struct bs_packer *packer, const void *bytes, size_t size);
    bitsift_status status; /* of the first page that failed; no more are given out after it */
    uint64_t total;        /* of the pages so far */
    size_t size;
    uint8_t bytes[BS_PAGE_BYTES + BS_MAX_NUMBER_BYTES];
};

/* Without `take_page` it only counts. */
void bs_start_packing(struct bs_packer *packer,
                      bitsift_status (*take_page)(struct bs_packer *, const void *, size_t));
void bs_pack_number(struct bs_packer *packer, uint64_t number);
void bs_pack_bytes(struct bs_packer *packer, const void *bytes, size_t size);
bitsift_status bs_finish_packing(struct bs_packer *packer);

/* Start with the first four fields set. It checks each page before it gives any of it. */
struct bs_unpacker {
    struct bs_storage *storage;
    uint64_t offset, unread; /* in the storage */
    const uint64_t *checksums;
    size_t at, size;
    uint8_t bytes[BS_PAGE_BYTES];
};

static inline bool bs_has_unpacked_all(const struct bs_unpacker *unpacker) {
    return unpacker->at == unpacker->size && unpacker->unread == 0;
}

/* Each gives BITSIFT_ERROR_DAMAGED if the bytes end first. */
bitsift_status bs_unpack_number(struct bs_unpacker *unpacker, uint64_t *number);
bitsift_status bs_unpack_bytes(struct bs_unpacker *unpacker, void *into, size_t size);

#endif
