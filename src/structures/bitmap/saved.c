/* A bitmap is packed as a series of runs, each by its distance from the last. Only a page whose
 * best form is bits goes as bits. So the bytes depend on the values alone, and not on the forms
 * that they have in memory. docs/reference/format.md has the details. */
#include "structures/bitmap/saved.h"

#include "structures/bitmap/builder.h"

/* ---- Packing ---- */

struct packing {
    struct bs_packer *packer;
    uint64_t next; /* the first value that no record has passed */
    bool has_run;  /* which may go on in the next page */
    struct bs_range run;
};

/* `more` is how many values follow the first, or 0 for a page of bits. */
static void pack_long_record(struct packing *packing, uint64_t first, uint64_t more) {
    bs_pack_number(packing->packer, (first - packing->next) * 2 + 1);
    bs_pack_number(packing->packer, more);
}

static void end_run(struct packing *packing) {
    struct bs_range run = packing->run;
    if (!packing->has_run)
        return;
    if (run.first == run.last)
        bs_pack_number(packing->packer, (run.first - packing->next) * 2);
    else
        pack_long_record(packing, run.first, run.last - run.first);
    packing->next = run.last + 1;
    packing->has_run = false;
}

static void pack_page(struct packing *packing, const struct bs_kernel *kernel,
                      struct bs_walk *walk) {
    struct bs_page page = bs_page_at(walk);
    uint32_t size;
    if (page.form == BS_BITS && bs_best_form(kernel, &page, &size) == BS_BITS) {
        end_run(packing);
        pack_long_record(packing, walk->page * BS_PAGE_BITS, 0);
        bs_pack_bytes(packing->packer, page.words, BS_PAGE_BYTES);
        packing->next = (walk->page + 1) * BS_PAGE_BITS;
        return;
    }
    for (struct bs_runs runs = {.page = &page}; bs_next_run(&runs);) {
        struct bs_range run = bs_range_of_run(walk, &runs);
        if (packing->has_run && packing->run.last + 1 == run.first)
            run.first = packing->run.first;
        else
            end_run(packing);
        packing->run = run;
        packing->has_run = true;
    }
}

/* The first page from this one on that is to be packed, or a number past the last. */
static uint64_t next_wanted(const bitsift_bitmap *changed_pages, uint64_t page) {
    return changed_pages ? bitsift_bitmap_next_set(changed_pages, page) : page;
}

static bitsift_status pack(const void *contents, bool only_changed, struct bs_packer *packer) {
    const bitsift_bitmap *bitmap = contents;
    if (only_changed && !bitmap->changes.has_any)
        return BITSIFT_OK;
    struct packing packing = {.packer = packer};
    struct bs_walk walk;
    bs_start_walk(&walk, bitmap);
    while (!bs_has_ended(&walk) && !packer->status) {
        uint64_t wanted = next_wanted(only_changed ? bitmap->changes.pages : NULL, walk.page);
        if (wanted >= BS_END_PAGE)
            break;
        if (wanted > walk.page) {
            bs_skip_to(&walk, wanted);
            continue;
        }
        pack_page(&packing, bitmap->kernel, &walk);
        bs_walk_on(&walk);
    }
    end_run(&packing);
    return BITSIFT_OK;
}

/* ---- Unpacking. Without a writer, it only checks. ---- */

static bitsift_status unpack_bits(struct bs_unpacker *unpacker, uint64_t page,
                                  struct bs_writer *writer) {
    uint8_t bytes[BS_PAGE_BYTES];
    BS_TRY(bs_unpack_bytes(unpacker, bytes, sizeof bytes));
    BS_REQUIRE(page < BS_END_PAGE && !bs_is_zero(bytes, sizeof bytes));
    if (writer)
        bs_write_page(writer, page, bytes, sizeof bytes);
    return BITSIFT_OK;
}

static bitsift_status unpack_record(struct bs_unpacker *unpacker, uint64_t *next,
                                    struct bs_writer *writer) {
    uint64_t head, more = 0;
    BS_TRY(bs_unpack_number(unpacker, &head));
    bool is_long = head % 2 == 1;
    if (is_long)
        BS_TRY(bs_unpack_number(unpacker, &more));
    uint64_t first = *next + head / 2;
    BS_REQUIRE(first <= BITSIFT_BITMAP_MAX && more <= BITSIFT_BITMAP_MAX - first);
    if (is_long && more == 0) {
        BS_REQUIRE(first % BS_PAGE_BITS == 0);
        *next = first + BS_PAGE_BITS;
        return unpack_bits(unpacker, first / BS_PAGE_BITS, writer);
    }
    if (writer)
        bs_write_run(writer, first, first + more);
    *next = first + more + 1;
    return BITSIFT_OK;
}

static bitsift_status unpack_all(const struct bs_packed_part *part, struct bs_writer *writer) {
    uint64_t next = 0, page = part->first_page;
    while (!bs_has_unpacked_all(part->unpacker)) {
        if (part->is_plain_bits)
            BS_TRY(unpack_bits(part->unpacker, page++, writer));
        else
            BS_TRY(unpack_record(part->unpacker, &next, writer));
        if (writer)
            BS_TRY(writer->builder.status);
    }
    return BITSIFT_OK;
}

static bitsift_status unpack_into(const struct bs_packed_part *part, bitsift_bitmap *empty) {
    struct bs_writer writer;
    bs_start_writing(&writer, empty);
    return bs_finish_writing(&writer, unpack_all(part, &writer));
}

static bitsift_status unpack_over(const struct bs_packed_part *part, bitsift_bitmap *bitmap) {
    bitsift_bitmap later = bs_bitmap_like(bitmap);
    bitsift_status status = unpack_into(part, &later);
    if (status == BITSIFT_OK)
        status = bs_replace_pages(bitmap, &later);
    bitsift_bitmap_clear_all(&later);
    return status;
}

/* The bitmap's own limit must not shut out what was saved under it, perhaps in other forms or on
 * another machine. A default limit gives way for good. */
static bitsift_status unpack(void *contents, const struct bs_packed_part *part) {
    bitsift_bitmap *bitmap = contents;
    if (part->only_checks)
        return unpack_all(part, NULL);
    bitmap->limit = part->max_bytes ? part->max_bytes : bitsift_usable_memory();
    bitsift_status status =
        bitmap->leaves.count ? unpack_over(part, bitmap) : unpack_into(part, bitmap);
    if (bitmap->has_default_limit && bitmap->bytes > bitmap->max_bytes)
        bitmap->max_bytes = bitsift_usable_memory();
    bitmap->limit = bitmap->max_bytes;
    return status;
}

static bool can_append(const void *bitmap) {
    return !((const bitsift_bitmap *)bitmap)->changes.needs_rewrite;
}

static void forget_changes(void *bitmap) {
    bs_forget_changes(bitmap);
}

const struct bs_packing_calls bs_bitmap_packing = {
    .pack = pack,
    .unpack = unpack,
    .can_append = can_append,
    .forget_changes = forget_changes,
};
