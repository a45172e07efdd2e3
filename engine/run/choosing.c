#include "run/choosing.h"

#include "output/parquet_rows.h"

/* Each row is either a record or a line that was set aside. Returns how many are rewritten. */
static size_t write_fates(const struct batch *batch, struct ending ending, struct choice choice,
                          uint8_t *fates) {
    const struct records *records = &batch->records;
    const struct buffer *rewritings = &batch->verdicts.rewritings;
    const struct rewriting *rewriting = (const struct rewriting *)rewritings->bytes;
    size_t rewritings_left = rewritings->size / sizeof *rewriting, rewritten_count = 0;
    for (size_t record = 0, aside = 0; record < ending.count || aside < ending.asides; fates++) {
        if (aside < ending.asides && (record == ending.count || records->asides[aside].span.data <
                                                                    records->spans[record].data)) {
            *fates = choice.takes_asides;
            aside++;
            continue;
        }
        *fates = batch->verdicts.values[record] == choice.verdict;
        if (rewritings_left && rewriting->record == record) {
            rewritten_count += *fates;
            *fates = *fates ? ROW_REWRITTEN : ROW_LEFT_OUT;
            rewriting++;
            rewritings_left--;
        }
        record++;
    }
    return rewritten_count;
}

static void append_texts(const struct verdicts *verdicts, struct choice choice, size_t count,
                         struct buffer *piece) {
    size_t next_offset = piece->size, first_text = next_offset + (count + 1) * sizeof(int64_t);
    reserve(piece, first_text);
    memset(piece->bytes + next_offset, 0, sizeof(int64_t));
    piece->size = first_text;
    for (const struct rewriting *each = (const void *)verdicts->rewritings.bytes; count; each++) {
        if (verdicts->values[each->record] != choice.verdict)
            continue;
        append(piece, verdicts->rewritten.bytes + each->start, each->size);
        next_offset += sizeof(int64_t);
        memcpy(piece->bytes + next_offset, &(int64_t){(int64_t)(piece->size - first_text)},
               sizeof(int64_t));
        count--;
    }
}

void choose_rows(const struct batch *batch, struct ending ending, struct choice choice,
                 struct buffer *piece) {
    struct rows_head head = {.input = batch->chunk.text.list_name,
                             .field = batch->chunk.syntax.fields[0],
                             .count = ending.count + ending.asides};
    if (head.count == 0)
        return;
    reserve(piece, sizeof head + head.count);
    head.rewritten_count =
        write_fates(batch, ending, choice, (uint8_t *)piece->bytes + sizeof head);
    memcpy(piece->bytes, &head, sizeof head);
    piece->size = sizeof head + head.count;
    append_texts(&batch->verdicts, choice, head.rewritten_count, piece);
}
