#include "pages/region.h"

#include "base/status.h"
#include "kernels/kernels.h"

uint64_t bs_checksum(const void *bytes, size_t size) {
    return bs_kernel()->checksum(bytes, size, 0);
}

bitsift_status bs_read_checked(struct bs_storage *storage, uint64_t offset, void *into, size_t size,
                               uint64_t checksum) {
    BS_TRY(storage->read(storage, offset, into, size));
    return bs_checksum(into, size) == checksum ? BITSIFT_OK : BITSIFT_ERROR_DAMAGED;
}
