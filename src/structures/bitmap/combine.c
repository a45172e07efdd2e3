/* Operations on two bitmaps. Both are walked at once, and most pages are in only one of them. */
#include "structures/bitmap/builder.h"

/* ---- Counting ---- */

/* It takes copies, so that the caller's walks can stay in registers. */
__attribute__((noinline)) static uint32_t
count_in_page(const struct bs_kernel *kernel, struct bs_walk ours, struct bs_walk theirs) {
    bs_prefetch_later_list(&ours);
    bs_prefetch_later_list(&theirs);
    struct bs_page our_page = bs_page_at(&ours), their_page = bs_page_at(&theirs);
    return bs_count_shared(kernel, &our_page, &their_page);
}

/* It may stop as soon as it has counted `enough`. */
__attribute__((noinline)) static uint64_t
count_by_walking(const bitsift_bitmap *a, const bitsift_bitmap *b, uint64_t enough) {
    struct bs_walk ours, theirs;
    bs_start_walk(&ours, a);
    bs_start_walk(&theirs, b);
    uint64_t count = 0;
    while (count < enough && bs_meet(&ours, &theirs)) {
        uint64_t our_end = bs_end_of_pages(&ours), their_end = bs_end_of_pages(&theirs);
        count += (bs_min(our_end, their_end) - ours.page) * count_in_page(a->kernel, ours, theirs);
        if (our_end <= their_end)
            bs_walk_on(&ours);
        if (their_end <= our_end)
            bs_walk_on(&theirs);
    }
    return count;
}

static uint64_t count_shared(const bitsift_bitmap *a, const bitsift_bitmap *b, uint64_t enough) {
    uint64_t shared_marks = 0;
    for (size_t i = 0; i < BS_MARK_WORDS; i++)
        shared_marks |= a->page_marks[i] & b->page_marks[i];
    return shared_marks ? count_by_walking(a, b, enough) : 0;
}

bool bitsift_bitmap_equals(const bitsift_bitmap *a, const bitsift_bitmap *b) {
    return a->count == b->count && count_shared(a, b, UINT64_MAX) == a->count;
}

bool bitsift_bitmap_intersects(const bitsift_bitmap *a, const bitsift_bitmap *b) {
    return count_shared(a, b, 1) > 0;
}

uint64_t bitsift_bitmap_combined_count(const bitsift_bitmap *a, bitsift_operation operation,
                                       const bitsift_bitmap *b) {
    uint64_t shared = count_shared(a, b, UINT64_MAX);
    switch (operation) {
    case BITSIFT_OR:
        return a->count + (b->count - shared);
    case BITSIFT_AND:
        return shared;
    case BITSIFT_XOR:
        return (a->count - shared) + (b->count - shared);
    default:
        return a->count - shared;
    }
}

/* ---- Changing ----
 *
 * A builder makes the result beside the bitmap. To copy pages of bits would double the time and the
 * memory, so those are carried over, and changed in place once nothing can fail any more. */

struct combining {
    struct bs_builder builder;
    struct bs_walk ours, theirs;
    bitsift_operation operation;
    bool replaces;       /* their page is the result, wherever they have one */
    uint64_t handled;    /* of our values, those that were in pages of both */
    uint64_t *postponed; /* pages */
    size_t postponed_count, postponed_capacity;
    struct bs_page_room room;
};

static void postpone(struct combining *combining, uint64_t page) {
    size_t count = combining->postponed_count;
    if (count == combining->postponed_capacity) {
        size_t capacity = 2 * count + 16;
        uint64_t *larger = bs_enlarge(&combining->builder.bitmap->allocator, combining->postponed,
                                      count * sizeof page, capacity * sizeof page);
        if (!larger) {
            combining->builder.status = BITSIFT_ERROR_MEMORY;
            return;
        }
        combining->postponed = larger;
        combining->postponed_capacity = capacity;
    }
    combining->postponed[combining->postponed_count++] = page;
    bs_carry_over(&combining->builder, &combining->ours, page + 1);
}

static void combine_shared_pages(struct combining *combining) {
    bitsift_bitmap *bitmap = combining->builder.bitmap;
    struct bs_walk *ours = &combining->ours, *theirs = &combining->theirs;
    uint64_t page = ours->page, end = bs_min(bs_end_of_pages(ours), bs_end_of_pages(theirs));
    bs_prefetch_later_list(ours);
    bs_prefetch_later_list(theirs);
    struct bs_page our_page = bs_page_at(ours), result = bs_page_at(theirs);
    if (our_page.form == BS_BITS && result.count < BS_PAGE_BITS && !combining->replaces) {
        /* It is counted as it is now, and then again when it changes. */
        combining->builder.count += our_page.count;
        postpone(combining, page);
    } else {
        if (!combining->replaces)
            result = bs_combine_pages(bitmap->kernel, &our_page, combining->operation, &result,
                                      &combining->room);
        if (result.count == 0)
            bs_note_dropped_page(bitmap);
        bs_note_changed_pages(bitmap, page, end);
        bs_append_pages(&combining->builder, page, end, &result);
        bs_skip_to(ours, end);
    }
    combining->handled += our_page.count * (end - page);
    bs_skip_to(theirs, end);
}

static void take_their_pages(struct combining *combining) {
    bitsift_bitmap *bitmap = combining->builder.bitmap;
    uint64_t end_page = combining->ours.page;
    bitmap->changes.has_any = true;
    for (struct bs_walk walk = combining->theirs; bitmap->changes.pages && walk.page < end_page;
         bs_walk_on(&walk))
        bs_note_changed_pages(bitmap, walk.page, bs_min(bs_end_of_pages(&walk), end_page));
    bs_append_copies(&combining->builder, &combining->theirs, end_page);
}

static void combine_walks(struct combining *combining) {
    struct bs_builder *builder = &combining->builder;
    struct bs_walk *ours = &combining->ours, *theirs = &combining->theirs;
    bool keeps_ours = combining->operation != BITSIFT_AND;
    bool keeps_theirs = combining->operation == BITSIFT_OR || combining->operation == BITSIFT_XOR;
    while (!bs_has_ended(theirs) && (keeps_theirs || !bs_has_ended(ours)) && !builder->status) {
        if (ours->page == theirs->page)
            combine_shared_pages(combining);
        else if (ours->page < theirs->page && keeps_ours)
            bs_carry_over(builder, ours, theirs->page);
        else if (ours->page < theirs->page)
            bs_skip_to(ours, theirs->page);
        else if (keeps_theirs)
            take_their_pages(combining);
        else
            bs_skip_to(theirs, ours->page);
    }
}

static void change_postponed(struct combining *combining, const bitsift_bitmap *other) {
    bitsift_bitmap *bitmap = combining->builder.bitmap;
    struct bs_walk *theirs = &combining->theirs;
    bs_start_walk(theirs, other);
    for (size_t i = 0; i < combining->postponed_count; i++) {
        uint64_t page = combining->postponed[i];
        if (theirs->page < page)
            bs_skip_to(theirs, page);
        struct bs_page their_page = bs_page_at(theirs);
        struct bs_container *container = bs_find_container(bitmap, page);
        uint64_t count = bitmap->kernel->combine(combining->operation, container->words,
                                                 bs_bits_of(&their_page, combining->room.words),
                                                 container->words, BS_PAGE_CACHE_LINES);
        bs_settle_bits(bitmap, page, container, (uint32_t)count);
    }
}

/* Takes the rest of the leaf that the walk has begun, and returns the number of the next. The first
 * is taken in any case, or each change in front of it would add a tiny leaf. */
static size_t finish_leaf(struct combining *combining, const struct bs_leaf *first) {
    struct bs_walk *ours = &combining->ours;
    if (!bs_has_ended(ours) && (ours->page != ours->leaf->first_page || ours->leaf == first))
        bs_carry_over(&combining->builder, ours, bs_end_of_leaf(ours));
    const struct bs_leaves *leaves = &combining->builder.bitmap->leaves;
    bool goes_to_end = bs_has_ended(ours) || combining->builder.status < 0;
    return goes_to_end ? leaves->count : (size_t)(ours->leaf - leaves->items);
}

/* Only the leaves that the other bitmap reaches are replaced, so a small one is combined quickly.
 */
static bitsift_status combine(bitsift_bitmap *bitmap, bitsift_operation operation, bool replaces,
                              const bitsift_bitmap *other) {
    struct combining combining;
    combining.operation = operation;
    combining.replaces = replaces;
    combining.handled = 0;
    combining.postponed = NULL;
    combining.postponed_count = combining.postponed_capacity = 0;
    bs_start_building(&combining.builder, bitmap);
    bs_start_walk(&combining.ours, bitmap);
    bs_start_walk(&combining.theirs, other);
    struct bs_leaves leaves = bitmap->leaves;
    size_t first = 0;
    if (operation != BITSIFT_AND && leaves.count > 1) {
        bs_enter_leaf(&combining.ours,
                      bs_find_leaf(leaves.items, leaves.count, combining.theirs.page));
        first = (size_t)(combining.ours.leaf - leaves.items);
    }
    const struct bs_leaf *first_leaf = combining.ours.leaf;
    combine_walks(&combining);

    size_t end = operation == BITSIFT_AND ? leaves.count : finish_leaf(&combining, first_leaf);
    uint64_t lost = operation == BITSIFT_AND ? bitmap->count : combining.handled;
    bitsift_status status = bs_finish_building(&combining.builder, first, end);
    if (status == BITSIFT_OK) {
        bitmap->count -= lost;
        if (lost > combining.handled)
            bs_note_dropped_page(bitmap);
        change_postponed(&combining, other);
    }
    bs_release(&bitmap->allocator, combining.postponed);
    return status;
}

bitsift_status bitsift_bitmap_combine(bitsift_bitmap *bitmap, bitsift_operation operation,
                                      const bitsift_bitmap *other, uint64_t *count) {
    if ((unsigned)operation > BITSIFT_ANDNOT)
        return BITSIFT_ERROR_ARGUMENT;
    if (bitmap != other)
        BS_TRY(combine(bitmap, operation, false, other));
    else if (operation == BITSIFT_XOR || operation == BITSIFT_ANDNOT)
        bitsift_bitmap_clear_all(bitmap);
    if (count)
        *count = bitmap->count;
    return BITSIFT_OK;
}

bitsift_status bs_replace_pages(bitsift_bitmap *bitmap, const bitsift_bitmap *other) {
    return combine(bitmap, BITSIFT_OR, true, other);
}
