#include "records.h"

#include "comments.h"
#include "csv.h"
#include "quantities.h"

#include <ctype.h>
#include <string.h>

enum { LEAST_ROOM = 1024 };

uint64_t count_byte(const char *text, size_t size, char byte) {
    uint64_t count = 0;
    for (size_t i = 0; i < size; i++)
        count += text[i] == byte;
    return count;
}

static const char *end_of(bitsift_key span) {
    return (const char *)span.data + span.size;
}

static void append_line(struct batch *batch, const char *start, const char *end) {
    reserve_records(batch, batch->count + 1);
    batch->lines[batch->count++] = (bitsift_key){start, (size_t)(end - start)};
}

static void split_lines(struct batch *batch, char terminator, const char *at, const char *end) {
    while (at < end) {
        reserve_records(batch, batch->count + LEAST_ROOM);
        size_t found =
            bitsift_split_lines(at, (size_t)(end - at), terminator, batch->lines + batch->count,
                                batch->capacity - batch->count);
        if (!found)
            die("%s: changed while it was being read; run again", batch->list_name);
        batch->count += found;
        at = end_of(batch->lines[batch->count - 1]) + 1;
    }
}

static void split_quoted_records(struct batch *batch, const struct list_format *format,
                                 const char *at, const char *end) {
    for (const char *stop; (stop = find_record_end(format, at, end)); at = stop + 1)
        append_line(batch, at, stop);
}

/* Each value becomes a line of its own, without the spaces around it. */
static void split_values(struct batch *batch, const struct list_format *format, const char *at,
                         const char *end) {
    for (const char *stop = at; at < end; at = ++stop) {
        while (*stop != format->separator && *stop != format->terminator)
            stop++;
        const char *last = stop;
        while (!format->is_raw && at < last && isspace((unsigned char)*at))
            at++;
        while (!format->is_raw && at < last && isspace((unsigned char)last[-1]))
            last--;
        if (at < last)
            append_line(batch, at, last);
    }
}

/* Most lines start with something that no kind skips, which saves asking the library. */
static bool may_be_blank(bitsift_key key) {
    return key.size == 0 || *(const unsigned char *)key.data <= '#';
}

static bool is_skipped(bitsift_key_kind kind, bitsift_key key) {
    return may_be_blank(key) && bitsift_is_blank_line(kind, key.data, key.size);
}

static bool may_skip_lines(const struct batch *batch, bitsift_key_kind kind) {
    for (size_t i = 0; kind != BITSIFT_KEYS_TEXT && i < batch->count; i++)
        if (may_be_blank(batch->lines[i]))
            return true;
    return false;
}

/* As a spreadsheet saves an empty row. */
static bool has_no_values(const struct list_format *format, bitsift_key row) {
    for (const char *at = row.data; at < end_of(row); at++)
        if (*at != format->delimiter && *at != '"' && !isspace((unsigned char)*at))
            return false;
    return true;
}

static void fail_at_field(struct batch *batch, size_t index, const struct list_format *format,
                          enum field_result result, bitsift_key row) {
    if (result == FIELD_BADLY_QUOTED)
        fail_at_record(batch, index, EXIT_ERROR,
                       "a quoted field has a space before it or text after its closing quote; is "
                       "the delimiter (-d) right, and is each quote inside a field doubled?");
    else
        fail_at_record(batch, index, EXIT_ERROR,
                       "%s has no column %s; check -f and the delimiter (-d), which is %s",
                       quoted_phrase(row.data, row.size).text, count_phrase(format->field).text,
                       format->delimiter == '\t' ? "a tab"
                                                 : quoted_phrase(&format->delimiter, 1).text);
}

/* Only a whole line is blank or a comment. A row whose key cell is empty, or whose other columns
 * start with '#', holds data that must not vanish. */
static bool is_skipped_row(const struct list_format *format, bitsift_key_kind kind, bitsift_key row,
                           enum field_result result) {
    if (kind != BITSIFT_KEYS_TEXT && has_no_values(format, row))
        return true;
    return is_skipped(kind, row) &&
           (result != FIELD_FOUND || (format->field == 1 && *(const char *)row.data == '#'));
}

static void make_keys(struct batch *batch, const struct list_format *format, bool has_quotes,
                      bool cuts_cr, struct skipping skipping) {
    reserve(&batch->unquoted, has_quotes ? batch->text_size : 0);
    char *spare = batch->unquoted.bytes;
    size_t kept = 0;
    for (size_t i = 0, count = batch->count; i < count; i++) {
        bitsift_key row = batch->lines[kept] = batch->lines[i];
        row.size -= cuts_cr && row.size && end_of(row)[-1] == '\r';
        bitsift_key key = row;
        /* An empty line has no columns, but is no mistake either. */
        enum field_result result =
            format->field && row.size ? take_field(format, has_quotes, &key, &spare) : FIELD_FOUND;
        bool may_be_sender =
            skipping.reads_senders && result == FIELD_FOUND && is_comment_or_address(key);
        if (!may_be_sender && (format->field ? is_skipped_row(format, skipping.kind, row, result)
                                             : is_skipped(skipping.kind, key)))
            continue;
        if (result != FIELD_FOUND) {
            fail_at_field(batch, kept, format, result, row);
            break;
        }
        batch->trimmed[kept++] = skipping.reads_senders ? without_comment(key) : key;
    }
    batch->count = kept;
    batch->keys = batch->trimmed;
}

void find_records(struct batch *batch, const struct list_format *format, struct skipping skipping) {
    const char *text = batch->text, *at = text;
    size_t size = batch->text_size;
    batch->header.data = NULL;
    batch->line_ends = 0;
    if (size == 0 || batch->failure.exit_status)
        return;
    bool has_quotes = may_have_quoted_fields(format, text, size);
    if (format->has_header && batch->starts_list) {
        const char *end = has_quotes ? find_record_end(format, text, text + size)
                                     : memchr(text, format->terminator, size);
        batch->header = (bitsift_key){text, (size_t)(end - text)};
        at = end + 1;
    }
    if (format->separator)
        split_values(batch, format, at, text + size);
    else if (has_quotes)
        split_quoted_records(batch, format, at, text + size);
    else
        split_lines(batch, format->terminator, at, text + size);
    batch->line_ends = format->separator || has_quotes ? count_byte(text, size, format->terminator)
                                                       : batch->count + (at > text);
    batch->keys = batch->lines;
    bool cuts_cr = !format->is_raw && format->terminator && memchr(text, '\r', size);
    skipping.reads_senders = skipping.reads_senders && memchr(text, '#', size);
    if (cuts_cr || format->field || skipping.reads_senders || may_skip_lines(batch, skipping.kind))
        make_keys(batch, format, has_quotes, cuts_cr, skipping);
}

void skip_unlisted_comments(struct batch *batch) {
    if (batch->keys != batch->trimmed)
        return; /* no line has a '#' */
    size_t kept = 0;
    for (size_t i = 0; i < batch->count; i++) {
        bitsift_key key = batch->trimmed[i];
        if (!batch->answers[i] && key.data == batch->lines[i].data && is_comment_or_address(key))
            continue;
        batch->lines[kept] = batch->lines[i];
        batch->trimmed[kept] = key;
        batch->answers[kept++] = batch->answers[i];
    }
    batch->count = kept;
}
