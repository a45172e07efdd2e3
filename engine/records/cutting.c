#include "records/cutting.h"

#include "records/format.h"

static const char *skip_as_written(const char *at, const char *end, size_t size) {
    (void)end;
    return at + size;
}

void append_without_cuts(struct buffer *out, const struct answered_record *record,
                         const bitsift_key *cuts, size_t cut_count) {
    const struct syntax *syntax = record->records->syntax;
    const struct record_format *format = syntax->format;
    bitsift_key whole = syntax->is_parquet ? record->keys[0] : record->span;
    const char *copied = whole.data, *end = end_of(whole);
    const char *in_key = record->keys[0].data, *in_record = in_key;
    bool is_escaped = (uintptr_t)in_key < (uintptr_t)copied || (uintptr_t)in_key > (uintptr_t)end;
    if (is_escaped)
        in_record = format->find_escaped(record->records, record->index);
    __typeof__(skip_as_written) *skip = is_escaped ? format->skip_escaped : skip_as_written;
    for (const bitsift_key *cut = cuts; cut < cuts + cut_count; cut++) {
        in_record = skip(in_record, end, span_between(in_key, cut->data).size);
        append(out, copied, span_between(copied, in_record).size);
        copied = in_record = skip(in_record, end, cut->size);
        in_key = end_of(*cut);
    }
    append(out, copied, span_between(copied, end).size);
}
