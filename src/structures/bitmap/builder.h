/* A builder makes new leaves from pages that come in rising order, and then puts them in place of
 * some of a bitmap's own. Until then the bitmap has its old contents, so a failure changes nothing.
 *
 * A failure is kept, and bs_finish_building gives it. Calls after it do nothing. */
#ifndef BS_BUILDER_H
#define BS_BUILDER_H

#include "structures/bitmap/walk.h"

enum { BS_STAGED_ENTRIES = BS_LEAF_ENTRIES + BS_MAX_LOOSE };

struct bs_builder {
    bitsift_bitmap *bitmap;
    bitsift_status status;
    uint64_t usual_limit, bytes_before;
    struct bs_leaves leaves;
    uint64_t count;            /* of the values that were appended, and not carried over */
    uint64_t fresh_containers; /* likewise */

    /* What is not in a leaf yet. The slots of the containers are used in a ring. */
    size_t size, next_slot;
    uint64_t entries[BS_STAGED_ENTRIES];
    struct bs_container containers[BS_STAGED_ENTRIES];
};

void bs_start_building(struct bs_builder *builder, bitsift_bitmap *bitmap);

/* Appends a copy of the contents, which may be empty, as the pages from `page` up to `end_page`.
 * Only empty or full contents can be given for several. The first takes the best form. */
void bs_append_pages(struct bs_builder *builder, uint64_t page, uint64_t end_page,
                     const struct bs_page *contents);
/* The same for the pages of a walk, which keep their form. The walk goes on to `end_page`. */
void bs_append_copies(struct bs_builder *builder, struct bs_walk *walk, uint64_t end_page);
/* The same for a walk of the builder's own bitmap. It shares the memory. */
void bs_carry_over(struct bs_builder *builder, struct bs_walk *walk, uint64_t end_page);

/* Replaces the bitmap's leaves from `first` up to `end`, and adds `count` to the bitmap's. */
bitsift_status bs_finish_building(struct bs_builder *builder, size_t first, size_t end);

/* ---- writer.c: fills an empty bitmap with runs that come in rising order ---- */

struct bs_writer {
    struct bs_builder builder;
    uint64_t page;
    struct bs_page contents;
    struct bs_page_room room;
};

void bs_start_writing(struct bs_writer *writer, bitsift_bitmap *bitmap);
void bs_write_run(struct bs_writer *writer, uint64_t first, uint64_t last);
/* For a page that no run has touched. The bytes need not be aligned, nor a whole page of them. */
void bs_write_page(struct bs_writer *writer, uint64_t page, const void *bytes, size_t size);
/* `status` is the caller's own. */
bitsift_status bs_finish_writing(struct bs_writer *writer, bitsift_status status);

#endif
