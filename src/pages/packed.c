#include "pages/packed.h"

#include "base/status.h"

#include <string.h>

enum { MORE_BYTES = 0x80 };

void bs_start_packing(struct bs_packer *packer,
                      bitsift_status (*take_page)(struct bs_packer *, const void *, size_t)) {
    packer->take_page = take_page;
    packer->status = BITSIFT_OK;
    packer->total = packer->size = 0;
}

static void give_page(struct bs_packer *packer, size_t size) {
    if (packer->take_page && packer->status == BITSIFT_OK)
        packer->status = packer->take_page(packer, packer->bytes, size);
    packer->total += size;
    packer->size -= size;
    memmove(packer->bytes, packer->bytes + size, packer->size);
}

void bs_pack_number(struct bs_packer *packer, uint64_t number) {
    uint8_t *out = packer->bytes + packer->size;
    for (; number >= MORE_BYTES; number >>= 7)
        *out++ = (uint8_t)(number | MORE_BYTES);
    *out++ = (uint8_t)number;
    packer->size = (size_t)(out - packer->bytes);
    if (packer->size >= BS_PAGE_BYTES)
        give_page(packer, BS_PAGE_BYTES);
}

void bs_pack_bytes(struct bs_packer *packer, const void *bytes, size_t size) {
    if (!packer->take_page) {
        packer->total += size;
        return;
    }
    for (size_t done = 0; done < size;) {
        size_t part = bs_min(size - done, BS_PAGE_BYTES - packer->size);
        memcpy(packer->bytes + packer->size, (const uint8_t *)bytes + done, part);
        packer->size += part;
        done += part;
        if (packer->size == BS_PAGE_BYTES)
            give_page(packer, BS_PAGE_BYTES);
    }
}

bitsift_status bs_finish_packing(struct bs_packer *packer) {
    if (packer->size)
        give_page(packer, packer->size);
    return packer->status;
}

static bitsift_status read_page(struct bs_unpacker *unpacker) {
    size_t size = bs_min(unpacker->unread, BS_PAGE_BYTES);
    BS_REQUIRE(size > 0);
    BS_TRY(bs_read_checked(unpacker->storage, unpacker->offset, unpacker->bytes, size,
                           *unpacker->checksums++));
    unpacker->offset += size;
    unpacker->unread -= size;
    unpacker->at = 0;
    unpacker->size = size;
    return BITSIFT_OK;
}

bitsift_status bs_unpack_number(struct bs_unpacker *unpacker, uint64_t *number) {
    uint64_t sum = 0;
    for (unsigned shift = 0;; shift += 7) {
        if (unpacker->at == unpacker->size)
            BS_TRY(read_page(unpacker));
        uint64_t byte = unpacker->bytes[unpacker->at++];
        BS_REQUIRE(shift < 63 || byte <= 1);
        sum |= byte % MORE_BYTES << shift;
        if (byte < MORE_BYTES) {
            *number = sum;
            return BITSIFT_OK;
        }
    }
}

bitsift_status bs_unpack_bytes(struct bs_unpacker *unpacker, void *into, size_t size) {
    for (size_t done = 0; done < size;) {
        if (unpacker->at == unpacker->size)
            BS_TRY(read_page(unpacker));
        size_t part = bs_min(size - done, unpacker->size - unpacker->at);
        memcpy((uint8_t *)into + done, unpacker->bytes + unpacker->at, part);
        unpacker->at += part;
        done += part;
    }
    return BITSIFT_OK;
}
