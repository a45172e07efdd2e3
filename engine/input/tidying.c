#include "input/tidying.h"

#include "input/utf16.h"

enum {
    INSPECTED_BYTES = 4096,
    /* A list with CRs, but no LF in so many bytes, ends its lines with CR. */
    LINE_END_SEARCH_BYTES = 1 << 20,
};

bool is_tidy(const struct tidying *tidying) {
    return tidying->inspected == INSPECTED_BYTES && !tidying->ends_lines_with_cr;
}

/* Whether more bytes could still make it start so. */
static bool may_start_with(const struct buffer *text, const char *start) {
    return text->size < strlen(start) && memcmp(text->bytes, start, text->size) == 0;
}

/* Searches the text from `fresh` on, as far as it lies near the list's start. */
static bool finds_early_nul(struct tidying *tidying, const struct buffer *text, size_t fresh) {
    size_t size = text->size - fresh;
    if (size > INSPECTED_BYTES - tidying->inspected)
        size = INSPECTED_BYTES - tidying->inspected;
    tidying->inspected += size;
    return memchr(text->bytes + fresh, '\0', size);
}

static enum read_result fail_as_binary(const struct source *source,
                                       const struct read_request *request) {
    const char *cause = "holds a NUL byte, so it is not a text list. If it is UTF-16 without a "
                        "byte-order mark, convert it (iconv -f UTF-16LE -t UTF-8); use -z for "
                        "NUL-ended records, or --raw to take the bytes as they are";
    if (starts_with(request->into, "PAR1"))
        cause = "is Parquet, which the Python package reads only as a whole file, not from a pipe, "
                "packed again or with --format";
    if (starts_with(request->into, "ARROW1") || starts_with(request->into, "\xff\xff\xff\xff"))
        cause = "looks like an Arrow file; write it as Parquet or JSON Lines first";
    if (starts_with(request->into, SET_MAGIC))
        cause =
            "is a bitsift set, and no list; give it to dedup as --state, or to check as its set";
    if (starts_with(request->into, "PK\3\4"))
        cause = "is a zip archive or a spreadsheet such as .xlsx; unzip the list, or save the "
                "sheet as CSV";
    fail_at(request->failure, NULL, "%s: %s", source->name, cause);
    return READ_FAILURE;
}

/* Excel for the Mac ends rows with CR, but lines inside a quoted cell with LF. */
static bool has_cr_after_first_row(const struct buffer *text, const char *first_lf) {
    bool is_in_quotes = false, has_cr = false;
    for (const char *at = text->bytes; at < first_lf; at++) {
        is_in_quotes ^= *at == '"';
        has_cr |= *at == '\r' && !is_in_quotes && at[1] != '\n' && at[1] != '\r';
    }
    return has_cr;
}

static void learn_line_ends(struct tidying *tidying, const struct syntax *syntax,
                            const struct buffer *text, bool has_ended) {
    size_t size = text->size < LINE_END_SEARCH_BYTES ? text->size : LINE_END_SEARCH_BYTES;
    const char *lf = memchr(text->bytes, '\n', size);
    tidying->are_line_ends_known = lf || has_ended || size == LINE_END_SEARCH_BYTES;
    if (lf)
        tidying->ends_lines_with_cr =
            (is_told_table(syntax) || syntax->field_count) && has_cr_after_first_row(text, lf);
    else if (tidying->are_line_ends_known &&
             size > 1) /* a last CR may be half of a Windows line end */
        tidying->ends_lines_with_cr = memchr(text->bytes, '\r', size - 1);
}

static void turn_crs_into_lfs(struct tidying *tidying, struct buffer *text, size_t fresh) {
    size_t size = fresh;
    for (size_t i = fresh; i < text->size; i++) {
        char byte = text->bytes[i];
        text->bytes[size] = (char)(byte == '\r' ? '\n' : byte);
        size += byte != '\n' || !tidying->follows_cr;
        tidying->follows_cr = byte == '\r';
    }
    text->size = size;
}

static void cut_byte_order_mark(struct tidying *tidying, struct buffer *text) {
    tidying->is_mark_known = !may_start_with(text, BYTE_ORDER_MARK);
    tidying->has_mark = starts_with(text, BYTE_ORDER_MARK);
    if (!tidying->has_mark)
        return;
    text->size -= BYTE_ORDER_MARK_SIZE;
    memmove(text->bytes, text->bytes + BYTE_ORDER_MARK_SIZE, text->size);
}

enum read_result read_tidily(struct tidying *tidying, const struct syntax *syntax,
                             struct source **source, const struct read_request *request) {
    struct buffer *text = request->into;
    size_t fresh = text->size;
    enum read_result result = (*source)->functions->read(*source, request);
    if (result != READ_BYTES && result != READ_END)
        return result;
    if (syntax->is_raw || syntax->is_typed) {
        *tidying = (struct tidying){.are_line_ends_known = true, .inspected = INSPECTED_BYTES};
        return result;
    }
    if (!tidying->is_encoding_known && text->size >= 2) {
        tidying->is_encoding_known = true;
        if (starts_with_utf16_mark(text) && syntax->terminator) {
            *source = open_utf16_source(*source, text);
            tidying->is_utf16 = true;
            text->size = tidying->inspected = 0;
            return READ_BYTES;
        }
    }
    if (finds_early_nul(tidying, text, fresh) && syntax->terminator)
        return fail_as_binary(*source, request);
    if (!tidying->is_mark_known)
        cut_byte_order_mark(tidying, text);
    if (!tidying->are_line_ends_known) {
        fresh = 0;
        if (syntax->terminator)
            learn_line_ends(tidying, syntax, text, result == READ_END);
        else
            tidying->are_line_ends_known = tidying->is_mark_known || result == READ_END;
        /* Whatever the first line starts with, nothing later is a mark of the whole list. */
        tidying->is_encoding_known |= tidying->are_line_ends_known;
    }
    if (tidying->ends_lines_with_cr)
        turn_crs_into_lfs(tidying, text, fresh);
    return result;
}
