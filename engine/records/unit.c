#include "records/unit.h"

void make_keys(struct key_maker maker, struct records *records) {
    if (!maker.make_keys)
        return;
    /* The texts may lie where keys are added, so the two buffers change places. */
    struct buffer texts = records->added_keys;
    records->added_keys = records->earlier_keys;
    records->earlier_keys = texts;
    reserve(&records->added_keys, 0);
    records->added_keys.size = records->ends.size = 0;
    for (size_t i = 0, text = 0; i < records->count; i++) {
        for (size_t end = start_of_keys(records, i + 1); text < end; text++)
            maker.make_keys(maker.context, records->keys[text], records);
        end_keys_of_record(records);
    }
    count_keys(records);
}

uint8_t verdict_of_any(const struct answered_record *record) {
    if (record->key_count == 0)
        return 1;
    return memchr(record->answers, 1, record->key_count) ? 1 : record->answers[0];
}

static uint8_t decide_record(struct decider decider, const struct answered_record *record,
                             struct verdicts *verdicts) {
    if (!decider.decide)
        return verdict_of_any(record);
    struct rewriting rewriting = {.record = verdicts->count, .start = verdicts->rewritten.size};
    uint8_t verdict = decider.decide(decider.context, record, &verdicts->rewritten);
    rewriting.size = verdicts->rewritten.size - rewriting.start;
    if (rewriting.size)
        append(&verdicts->rewritings, &rewriting, sizeof rewriting);
    return verdict;
}

void decide_records(struct decider decider, const struct records *records, const void *own,
                    const uint8_t *answers, size_t answer_count, struct verdicts *verdicts) {
    verdicts->values = answers;
    verdicts->count = answer_count;
    verdicts->rewritings.size = verdicts->rewritten.size = 0;
    verdicts->text_counts = (struct text_counts){0};
    if (!records->key_ends && !decider.decide)
        return;
    reserve(&verdicts->own_values, records->count);
    uint8_t *values = (uint8_t *)verdicts->own_values.bytes;
    verdicts->values = values;
    for (verdicts->count = 0; verdicts->count < records->count; verdicts->count++) {
        size_t start = start_of_keys(records, verdicts->count);
        size_t end = smaller(start_of_keys(records, verdicts->count + 1), answer_count);
        if (start >= answer_count && answer_count < records->key_count)
            break;
        struct answered_record record = {records,
                                         verdicts->count,
                                         own,
                                         records->spans[verdicts->count],
                                         records->keys + start,
                                         answers + start,
                                         end - start,
                                         &verdicts->scratch,
                                         &verdicts->text_counts};
        values[verdicts->count] = decide_record(decider, &record, verdicts);
    }
}

void free_verdicts(struct verdicts *verdicts) {
    release(verdicts->rewritings.bytes);
    release(verdicts->rewritten.bytes);
    release(verdicts->own_values.bytes);
    release(verdicts->scratch.bytes);
}
