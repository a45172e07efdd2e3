#include "structures/bitmap/builder.h"

#include <string.h>

enum { LEAST_LEAF_ENTRIES = BS_LEAF_ENTRIES / 4 };

void bs_start_building(struct bs_builder *builder, bitsift_bitmap *bitmap) {
    memset(builder, 0, offsetof(struct bs_builder, entries));
    builder->bitmap = bitmap;
    builder->usual_limit = bitmap->limit;
    builder->bytes_before = bitmap->bytes;
    /* All that the bitmap has now may be released at the end, and that is when the limit counts. */
    uint64_t allowed = bs_max(bitmap->limit, bitmap->bytes);
    bitmap->limit = allowed + bs_min(bitmap->bytes, UINT64_MAX - allowed);
}

/* ---- Staging ---- */

static bool has_room_for_leaf(struct bs_builder *builder) {
    if (builder->status == BITSIFT_OK)
        builder->status =
            bs_reserve_leaves(builder->bitmap, &builder->leaves, builder->leaves.count + 1);
    return builder->status == BITSIFT_OK;
}

/* Makes a leaf of the first so many entries. */
static void flush(struct bs_builder *builder, size_t size) {
    struct bs_leaves *leaves = &builder->leaves;
    if (size == 0 || !has_room_for_leaf(builder))
        return;
    builder->status = bs_make_leaf(builder->bitmap, builder->entries, size, builder->containers, 0,
                                   0, &leaves->items[leaves->count]);
    if (builder->status < 0)
        return;
    for (size_t i = 0; i < size; i++)
        bs_mark_page(builder->bitmap, bs_page_of_entry(builder->entries[i]));
    leaves->count++;
    builder->size -= size;
    memmove(builder->entries, builder->entries + size, builder->size * sizeof(uint64_t));
}

/* Says whether there is room for the entries of one more page. A part stays behind, so that the
 * last leaf is not tiny. */
static inline bool has_room(struct bs_builder *builder) {
    if (builder->size >= BS_LEAF_ENTRIES) {
        uint64_t next_page = bs_page_of_entry(builder->entries[builder->size - LEAST_LEAF_ENTRIES]);
        flush(builder, bs_count_earlier(builder->entries, builder->size, next_page));
    }
    return builder->status == BITSIFT_OK;
}

static void stage_container(struct bs_builder *builder, uint64_t page,
                            struct bs_container container) {
    builder->containers[builder->next_slot] = container;
    builder->entries[builder->size++] = bs_container_entry(page, builder->next_slot);
    builder->next_slot = builder->next_slot + 1 == BS_STAGED_ENTRIES ? 0 : builder->next_slot + 1;
}

static void stage_full_pages(struct bs_builder *builder, uint64_t page, uint64_t end_page) {
    memset(builder->bitmap->page_marks, 0xff, sizeof builder->bitmap->page_marks);
    uint64_t last = builder->size ? builder->entries[builder->size - 1] : 0;
    struct bs_container *before =
        bs_is_container(last) ? &builder->containers[bs_rest_of_entry(last)] : NULL;
    if (before && before->form == BS_FULL && bs_page_of_entry(last) + before->full_pages == page)
        before->full_pages += end_page - page;
    else
        stage_container(builder, page,
                        (struct bs_container){.form = BS_FULL, .full_pages = end_page - page});
}

static void stage_copy(struct bs_builder *builder, uint64_t page, const struct bs_page *contents,
                       struct bs_fit fit) {
    struct bs_container container;
    builder->status = bs_make_container(builder->bitmap, contents, fit, &container);
    if (builder->status < 0)
        return;
    stage_container(builder, page, container);
    builder->fresh_containers++;
}

/* Takes the loose values that come next in the walk's leaf, and returns how many. */
static size_t stage_loose(struct bs_builder *builder, struct bs_walk *walk, uint64_t end_page) {
    const uint64_t *entry = walk->entry, *end = walk->end;
    size_t before = builder->size, size = before;
    for (; entry != end && !bs_is_container(*entry); entry++) {
        uint64_t page = bs_page_of_entry(*entry);
        if (page >= end_page || (size >= BS_LEAF_ENTRIES && page != bs_page_of_entry(entry[-1])))
            break;
        builder->entries[size++] = *entry;
    }
    builder->size = size;
    bs_move_to_entry(walk, entry);
    return size - before;
}

/* ---- Appending ---- */

void bs_append_pages(struct bs_builder *builder, uint64_t page, uint64_t end_page,
                     const struct bs_page *contents) {
    if (contents->count == 0 || !has_room(builder))
        return;
    builder->count += contents->count * (end_page - page);
    if (contents->count == BS_PAGE_BITS) {
        stage_full_pages(builder, page, end_page);
    } else if (contents->count > BS_MAX_LOOSE) {
        stage_copy(builder, page, contents, bs_best_fit(builder->bitmap, contents));
    } else {
        uint16_t values[BS_MAX_LOOSE];
        bs_write_list(contents, BS_VALUES, values);
        for (size_t i = 0; i < contents->count; i++)
            builder->entries[builder->size++] = bs_loose_entry(page * BS_PAGE_BITS + values[i]);
    }
}

/* Returns how many pages it took. */
static uint64_t take_full_pages(struct bs_builder *builder, struct bs_walk *walk,
                                uint64_t end_page) {
    uint64_t page = walk->page, end = bs_min(bs_end_of_pages(walk), end_page);
    stage_full_pages(builder, page, end);
    bs_skip_to(walk, end);
    return end - page;
}

void bs_append_copies(struct bs_builder *builder, struct bs_walk *walk, uint64_t end_page) {
    while (walk->page < end_page && has_room(builder)) {
        if (!bs_is_container(*walk->entry)) {
            builder->count += stage_loose(builder, walk, end_page);
        } else if (bs_is_at_full_pages(walk)) {
            builder->count += take_full_pages(builder, walk, end_page) * BS_PAGE_BITS;
        } else {
            struct bs_page contents = bs_page_at(walk);
            struct bs_fit same = {contents.form, contents.size, contents.size};
            stage_copy(builder, walk->page, &contents, same);
            builder->count += contents.count;
            bs_move_to_entry(walk, walk->entry + 1);
        }
    }
}

/* The leaf must not be the last one to change, or each change at its end would add a tiny leaf. */
static bool can_share_leaf(const struct bs_builder *builder, const struct bs_walk *walk,
                           uint64_t end_page) {
    return walk->page == walk->leaf->first_page && bs_end_of_leaf(walk) <= end_page &&
           (builder->size == 0 || builder->size >= LEAST_LEAF_ENTRIES);
}

static void share_leaf(struct bs_builder *builder, struct bs_walk *walk) {
    flush(builder, builder->size);
    if (!has_room_for_leaf(builder))
        return;
    walk->leaf->is_shared = true;
    builder->leaves.items[builder->leaves.count++] = *walk->leaf;
    bs_enter_leaf(walk, walk->leaf + 1);
}

void bs_carry_over(struct bs_builder *builder, struct bs_walk *walk, uint64_t end_page) {
    while (walk->page < end_page && has_room(builder)) {
        if (can_share_leaf(builder, walk, end_page)) {
            share_leaf(builder, walk);
        } else if (!bs_is_container(*walk->entry)) {
            stage_loose(builder, walk, end_page);
        } else if (bs_is_at_full_pages(walk)) {
            take_full_pages(builder, walk, end_page);
        } else {
            struct bs_container *container = bs_container_of(walk->leaf, *walk->entry);
            container->is_shared = true;
            stage_container(builder, walk->page, *container);
            bs_move_to_entry(walk, walk->entry + 1);
        }
    }
}

/* ---- The end. Of the old leaves and the new, one side is released and the other stays. ---- */

static void release_unshared(bitsift_bitmap *bitmap, const struct bs_leaves *leaves, size_t first,
                             size_t end) {
    for (size_t i = first; i < end; i++)
        if (!leaves->items[i].is_shared)
            bs_release_leaf(bitmap, &leaves->items[i]);
}

static void end_sharing(bitsift_bitmap *bitmap, size_t first, size_t end) {
    for (size_t i = first; i < end; i++) {
        struct bs_leaf *leaf = &bitmap->leaves.items[i];
        if (!leaf->is_shared) {
            for (size_t slot = 0; slot < leaf->used_slots; slot++)
                bs_containers_of(leaf)[slot].is_shared = false;
            bs_point_shortcuts_at(bitmap, leaf);
        }
        leaf->is_shared = false;
    }
}

static void abandon(struct bs_builder *builder, size_t first, size_t end) {
    bitsift_bitmap *bitmap = builder->bitmap;
    for (size_t i = 0; i < builder->size; i++) {
        uint64_t entry = builder->entries[i];
        if (bs_is_container(entry) && !builder->containers[bs_rest_of_entry(entry)].is_shared)
            bs_release_container(bitmap, &builder->containers[bs_rest_of_entry(entry)]);
    }
    release_unshared(bitmap, &builder->leaves, 0, builder->leaves.count);
    bs_release_leaves(bitmap, &builder->leaves);
    end_sharing(bitmap, first, end);
}

static uint64_t unshared_bytes(const struct bs_leaf *leaf) {
    if (leaf->is_shared)
        return 0;
    uint64_t bytes = bs_leaf_bytes(leaf);
    for (size_t i = 0; i < leaf->size; i++) {
        uint64_t entry = leaf->entries[i];
        if (bs_is_container(entry) && !bs_container_of(leaf, entry)->is_shared)
            bytes += bs_container_bytes(bs_container_of(leaf, entry));
    }
    return bytes;
}

/* `bytes` is what the bitmap would have if it kept the old leaves too. */
static bool will_fit(const struct bs_builder *builder, size_t first, size_t end, uint64_t bytes) {
    const bitsift_bitmap *bitmap = builder->bitmap;
    uint64_t allowed = bs_max(builder->usual_limit, builder->bytes_before);
    for (size_t i = first; i < end && bytes > allowed; i++)
        bytes -= unshared_bytes(&bitmap->leaves.items[i]);
    return bytes <= allowed;
}

static void drop_shortcuts_into(bitsift_bitmap *bitmap, size_t first, size_t end) {
    for (size_t number = first; number < end && bitmap->shortcuts.count; number++) {
        const struct bs_leaf *leaf = &bitmap->leaves.items[number];
        for (size_t i = 0; !leaf->is_shared && leaf->used_slots && i < leaf->size; i++)
            bs_set_shortcut(bitmap, bs_page_of_entry(leaf->entries[i]), NULL);
    }
}

bitsift_status bs_finish_building(struct bs_builder *builder, size_t first, size_t end) {
    bitsift_bitmap *bitmap = builder->bitmap;
    struct bs_leaves *old = &bitmap->leaves, *made = &builder->leaves;
    flush(builder, builder->size);
    size_t later = old->count - end, count = first + made->count + later;
    bool replaces_all = count == made->count;
    uint64_t bytes = bitmap->bytes - (replaces_all ? old : made)->capacity * sizeof *old->items +
                     (replaces_all ? 0 : bs_bytes_to_reserve(old, count));
    if (builder->status == BITSIFT_OK && !will_fit(builder, first, end, bytes))
        builder->status = BITSIFT_ERROR_TOO_LARGE;
    if (builder->status == BITSIFT_OK && !replaces_all)
        builder->status = bs_reserve_leaves(bitmap, old, count);
    bitmap->limit = builder->usual_limit;
    if (builder->status < 0) {
        abandon(builder, first, end);
        return builder->status;
    }

    drop_shortcuts_into(bitmap, first, end);
    release_unshared(bitmap, old, first, end);
    if (replaces_all) {
        bs_release_leaves(bitmap, old);
        *old = *made;
    } else {
        memmove(old->items + first + made->count, old->items + end, later * sizeof *old->items);
        for (size_t i = 0; i < made->count; i++)
            old->items[first + i] = made->items[i];
        old->count = count;
        bs_release_leaves(bitmap, made);
    }
    end_sharing(bitmap, first, count - later);
    bitmap->count += builder->count;
    bs_note_misses(bitmap, builder->fresh_containers);
    return BITSIFT_OK;
}
