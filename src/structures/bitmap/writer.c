/* Collects runs until their page is complete, and then gives that to a builder. */
#include "structures/bitmap/builder.h"

#include <string.h>

static void start_page(struct bs_writer *writer, uint64_t page) {
    bs_append_pages(&writer->builder, writer->page, writer->page + 1, &writer->contents);
    writer->page = page;
    writer->contents = (struct bs_page){.form = BS_RUNS, .items = writer->room.items};
}

void bs_start_writing(struct bs_writer *writer, bitsift_bitmap *bitmap) {
    bs_start_building(&writer->builder, bitmap);
    writer->page = 0;
    writer->contents = (struct bs_page){.form = BS_RUNS, .items = writer->room.items};
}

static void add_to_page(struct bs_writer *writer, uint32_t first, uint32_t last) {
    struct bs_page *contents = &writer->contents;
    uint16_t *items = writer->room.items;
    if (contents->size == 2 * BS_MAX_ITEMS)
        *contents = bs_page_of_bits(bs_bits_of(contents, writer->room.words), contents->count);
    contents->count += last - first + 1;
    if (contents->form == BS_BITS) {
        bs_edit_bits(writer->room.words, BITSIFT_OR, first, last);
        return;
    }
    if (contents->size == 0 || items[contents->size - 1] + 1U != first) {
        items[contents->size] = (uint16_t)first;
        contents->size += 2;
    }
    items[contents->size - 1] = (uint16_t)last;
}

void bs_write_run(struct bs_writer *writer, uint64_t first, uint64_t last) {
    uint64_t page = first / BS_PAGE_BITS, last_page = last / BS_PAGE_BITS;
    if (page != writer->page)
        start_page(writer, page);
    if (page == last_page) {
        add_to_page(writer, first % BS_PAGE_BITS, last % BS_PAGE_BITS);
        return;
    }
    add_to_page(writer, first % BS_PAGE_BITS, BS_PAGE_BITS - 1);
    start_page(writer, last_page);
    if (page + 1 < last_page)
        bs_append_pages(&writer->builder, page + 1, last_page, &bs_full_page);
    add_to_page(writer, 0, last % BS_PAGE_BITS);
}

void bs_write_page(struct bs_writer *writer, uint64_t page, const void *bytes, size_t size) {
    uint64_t *words = writer->room.words;
    start_page(writer, page);
    memcpy(words, bytes, size);
    memset((char *)words + size, 0, BS_PAGE_BYTES - size);
    uint64_t count = writer->builder.bitmap->kernel->count_bits(words, BS_PAGE_CACHE_LINES);
    writer->contents = bs_page_of_bits(words, count);
}

bitsift_status bs_finish_writing(struct bs_writer *writer, bitsift_status status) {
    if (status < 0)
        writer->builder.status = status;
    start_page(writer, 0);
    return bs_finish_building(&writer->builder, 0, 0);
}
