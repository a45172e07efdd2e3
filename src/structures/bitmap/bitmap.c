/* A bitmap's life. */
#include "structures/bitmap/bitmap.h"

#include "base/status.h"
#include "structures/options.h"

static bitsift_status make_bitmap(struct bs_sparse pages, bitsift_bitmap **bitmap) {
    *bitmap = bs_allocate(&pages.allocator, sizeof **bitmap);
    if (!*bitmap)
        return BITSIFT_ERROR_MEMORY;
    **bitmap = (bitsift_bitmap){.pages = pages, .kernel = bs_kernel()};
    return BITSIFT_OK;
}

bitsift_status bitsift_bitmap_create(const bitsift_options *given, bitsift_bitmap **bitmap) {
    bitsift_options options;
    *bitmap = NULL;
    BS_TRY(bs_read_options(given, &options));
    return make_bitmap(bs_sparse_new(options.allocator, BS_BITMAP_END / 8, options.max_bytes),
                       bitmap);
}

bitsift_status bs_bitmap_like(const bitsift_bitmap *model, bitsift_bitmap **bitmap) {
    return make_bitmap(bs_sparse_like(&model->pages), bitmap);
}

void bitsift_bitmap_clear_all(bitsift_bitmap *bitmap) {
    bs_sparse_clear(&bitmap->pages);
}

void bitsift_bitmap_free(bitsift_bitmap *bitmap) {
    if (!bitmap)
        return;
    bitsift_allocator allocator = bitmap->pages.allocator;
    bs_sparse_clear(&bitmap->pages);
    bs_release(&allocator, bitmap);
}

uint64_t bitsift_bitmap_bytes(const bitsift_bitmap *bitmap) {
    return bs_sparse_memory(&bitmap->pages);
}
