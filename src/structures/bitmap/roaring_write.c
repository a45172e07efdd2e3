/* Writes Roaring's portable formats. Each part of a bitmap's header needs one more walk over its
 * pages, which is cheaper than memory for the header. */
#include "structures/exchange.h"

#include "base/stream.h"
#include "pages/packed.h"
#include "structures/bitmap/roaring.h"

/* Roaring spends 14 bytes on each full page, so more values than this would pass 60 GB. */
#define MOST_VALUES (UINT64_C(1) << 48)

struct writing {
    struct bs_packer packer; /* first, so that write_page can find the rest */
    const bitsift_stream *stream;
    const bitsift_bitmap *bitmap;
    struct bs_walk start; /* of the bucket */
    uint64_t end_page;
};

struct body {
    struct bs_page page;
    enum bs_form form;
    uint32_t size, bytes;
};

static bitsift_status write_page(struct bs_packer *packer, const void *bytes, size_t size) {
    return bs_stream_write(((struct writing *)packer)->stream, bytes, size);
}

static void write_number(struct writing *writing, uint64_t number, size_t size) {
    bs_pack_bytes(&writing->packer, &number, size);
}

/* Runs cost two bytes more here, and the count alone tells the other two forms apart. */
static struct body body_at(const struct writing *writing, struct bs_walk *walk) {
    struct body body = {.page = bs_page_at(walk)};
    uint32_t plain_size = (uint32_t)bs_min(body.page.count, BS_MAX_ITEMS);
    body.form = bs_best_form(writing->bitmap->kernel, &body.page, &body.size);
    if (body.form == BS_RUNS && body.size + 1 < plain_size) {
        body.bytes = 2 * (body.size + 1);
        return body;
    }
    body.form = body.page.count <= BS_MAX_ITEMS ? BS_VALUES : BS_BITS;
    body.bytes = 2 * plain_size;
    return body;
}

#define FOR_EACH_PAGE(walk, writing)                                                               \
    for (struct bs_walk walk = (writing)->start; (walk).page < (writing)->end_page;                \
         bs_skip_to(&(walk), (walk).page + 1))

static void write_run_flags(struct writing *writing) {
    unsigned flags = 0, count = 0;
    FOR_EACH_PAGE (walk, writing) {
        flags |= (unsigned)(body_at(writing, &walk).form == BS_RUNS) << count++;
        if (count == 8) {
            write_number(writing, flags, 1);
            flags = count = 0;
        }
    }
    if (count)
        write_number(writing, flags, 1);
}

static void write_header(struct writing *writing) {
    size_t pages = 0;
    bool has_runs = false;
    FOR_EACH_PAGE (walk, writing) {
        pages++;
        has_runs = has_runs || body_at(writing, &walk).form == BS_RUNS;
    }
    if (has_runs) {
        write_number(writing, BS_COOKIE_WITH_RUNS | (pages - 1) << 16, 4);
        write_run_flags(writing);
    } else {
        write_number(writing, BS_COOKIE_WITHOUT_RUNS | pages << 32, 8);
    }
    FOR_EACH_PAGE (walk, writing) {
        struct bs_roaring_entry entry = {(uint16_t)walk.page,
                                         (uint16_t)(bs_page_at(&walk).count - 1)};
        bs_pack_bytes(&writing->packer, &entry, sizeof entry);
    }
    if (!bs_roaring_has_offsets(has_runs, pages))
        return;
    uint64_t offset = (has_runs ? 4 + bs_divide_up(pages, 8) : 8) + 8 * pages;
    FOR_EACH_PAGE (walk, writing) {
        write_number(writing, offset, 4);
        offset += body_at(writing, &walk).bytes;
    }
}

static void write_body(struct writing *writing, const struct body *body) {
    if (body->form == BS_BITS) {
        uint64_t room[BS_PAGE_WORDS];
        bs_pack_bytes(&writing->packer, bs_bits_of(&body->page, room), BS_PAGE_BYTES);
    } else if (body->form == BS_VALUES) {
        uint16_t values[BS_MAX_ITEMS];
        bs_write_list(&body->page, BS_VALUES, values);
        bs_pack_bytes(&writing->packer, values, body->bytes);
    } else {
        write_number(writing, body->size / 2, 2);
        for (struct bs_runs runs = {.page = &body->page}; bs_next_run(&runs);)
            write_number(writing, runs.first | (runs.last - runs.first) << 16, 4);
    }
}

static void write_bucket(struct writing *writing) {
    write_header(writing);
    FOR_EACH_PAGE (walk, writing) {
        struct body body = body_at(writing, &walk);
        write_body(writing, &body);
    }
}

static void start_writing(struct writing *writing, const bitsift_bitmap *bitmap,
                          const bitsift_stream *stream) {
    bs_start_packing(&writing->packer, write_page);
    writing->stream = stream;
    writing->bitmap = bitmap;
    writing->end_page = BS_BUCKET_PAGES;
    bs_start_walk(&writing->start, bitmap);
}

bitsift_status bs_write_roaring(const bitsift_bitmap *bitmap, const bitsift_stream *stream) {
    if (bitsift_bitmap_length(bitmap) > UINT64_C(1) << 32)
        return BITSIFT_ERROR_RANGE;
    struct writing writing;
    start_writing(&writing, bitmap, stream);
    write_bucket(&writing);
    return bs_finish_packing(&writing.packer);
}

static uint64_t end_of_bucket(const struct bs_walk *walk) {
    return (walk->page / BS_BUCKET_PAGES + 1) * BS_BUCKET_PAGES;
}

bitsift_status bs_write_roaring64(const bitsift_bitmap *bitmap, const bitsift_stream *stream) {
    if (bitmap->count > MOST_VALUES)
        return BITSIFT_ERROR_TOO_LARGE;
    struct writing writing;
    start_writing(&writing, bitmap, stream);
    uint64_t buckets = 0;
    for (struct bs_walk walk = writing.start; !bs_has_ended(&walk); buckets++)
        bs_skip_to(&walk, end_of_bucket(&walk));
    write_number(&writing, buckets, 8);
    while (!bs_has_ended(&writing.start) && !writing.packer.status) {
        writing.end_page = end_of_bucket(&writing.start);
        write_number(&writing, writing.start.page / BS_BUCKET_PAGES, 4);
        write_bucket(&writing);
        bs_skip_to(&writing.start, writing.end_page);
    }
    return bs_finish_packing(&writing.packer);
}
