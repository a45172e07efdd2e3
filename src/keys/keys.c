#include "keys/keys.h"

#include "base/memory.h"
#include "keys/integer.h"

char *bs_scratch_reserve(struct bs_scratch *scratch, size_t size) {
    if (size <= sizeof scratch->local)
        return scratch->local;
    if (size > scratch->heap_size) {
        bs_scratch_release(scratch);
        scratch->heap = bs_allocate(scratch->allocator, size);
        scratch->heap_size = scratch->heap ? size : 0;
    }
    return scratch->heap;
}

void bs_scratch_release(struct bs_scratch *scratch) {
    if (scratch->heap)
        bs_release(scratch->allocator, scratch->heap);
}

static bool has_comments(bitsift_key_kind kind) {
    return kind == BITSIFT_KEYS_DOMAIN || kind == BITSIFT_KEYS_EMAIL;
}

bitsift_key bs_without_comment(bitsift_key line) {
    const char *text = line.data;
    for (size_t i = 0; i < line.size; i++)
        if (text[i] == '#' && (i == 0 || bs_is_space(text[i - 1])))
            return (bitsift_key){text, i};
    return line;
}

bool bitsift_is_blank_line(bitsift_key_kind kind, const void *line, size_t size) {
    if (kind == BITSIFT_KEYS_TEXT)
        return false;
    bitsift_key trimmed = bs_trim((bitsift_key){line, size});
    return trimmed.size == 0 || (has_comments(kind) && *(const char *)trimmed.data == '#');
}

bitsift_status bs_normalise(bitsift_key_kind kind, bitsift_key line, struct bs_scratch *scratch,
                            bitsift_key *key) {
    if (kind == BITSIFT_KEYS_TEXT) {
        *key = line;
        return BITSIFT_OK;
    }
    line = bs_trim(has_comments(kind) ? bs_without_comment(line) : line);
    if (line.size == 0)
        return BITSIFT_ERROR_KEY;
    if (kind == BITSIFT_KEYS_URL)
        return bs_normalise_url(line, scratch, key);
    if (kind == BITSIFT_KEYS_DOMAIN)
        return bs_normalise_domain(line, scratch, key);
    return bs_normalise_email(line, scratch, key);
}

bitsift_status bitsift_normalise(bitsift_key_kind kind, const void *key, size_t size, void *normal,
                                 size_t *normal_size) {
    static const bitsift_allocator default_allocator = {0};
    if ((unsigned)kind > BITSIFT_KEYS_INT)
        return BITSIFT_ERROR_ARGUMENT;
    struct bs_scratch scratch;
    struct bs_integer integer;
    bitsift_key form = {key, size};
    bs_scratch_init(&scratch, &default_allocator);
    bitsift_status status = kind == BITSIFT_KEYS_INT ? bs_parse_integer(form, &integer)
                                                     : bs_normalise(kind, form, &scratch, &form);
    if (status == BITSIFT_OK && kind == BITSIFT_KEYS_INT)
        form = bs_format_integer(integer, scratch.local);
    *normal_size = status == BITSIFT_OK ? form.size : 0;
    if (*normal_size)
        memcpy(normal, form.data, form.size);
    bs_scratch_release(&scratch);
    return status;
}
