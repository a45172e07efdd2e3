#include "run/batch.h"

void reset_hashes(struct hashes *hashes, const struct records *records, bool needs_values) {
    if (needs_values && hashes->capacity < records->key_count) {
        hashes->capacity = 2 * records->key_count;
        hashes->values = resize(hashes->values, hashes->capacity * sizeof *hashes->values);
    }
    hashes->count = 0;
    reset_failure(&hashes->failure);
}

void reset_answers(struct answers *answers, const struct records *records) {
    if (answers->capacity <= records->key_count) {
        answers->capacity = 2 * records->key_count + 1;
        answers->values = resize(answers->values, answers->capacity);
    }
    answers->count = 0;
    answers->is_satisfied = false;
    reset_failure(&answers->failure);
}

/* Those before the first record that has no answer. A pass that is satisfied stops at the last one
 * that has. */
static size_t count_asides_passed(const struct records *records, size_t decided,
                                  bool is_satisfied) {
    if (decided == records->count && !is_satisfied)
        return records->aside_count;
    size_t stop = is_satisfied && decided ? decided - 1 : decided;
    size_t passed = 0;
    while (passed < records->aside_count &&
           records->asides[passed].span.data < records->spans[stop].data)
        passed++;
    return passed;
}

/* Whatever stopped the batch at the earliest record is what a run of one record at a time would
 * have met first. */
static const struct failure *failure_of(const struct batch *batch) {
    if (has_failed(&batch->position.failure))
        return &batch->position.failure;
    const struct failure *earliest_first[] = {&batch->answers.failure, &batch->hashes.failure,
                                              &batch->records.failure, &batch->chunk.failure, NULL};
    for (size_t i = 0; earliest_first[i] && !batch->answers.is_satisfied; i++)
        if (has_failed(earliest_first[i]))
            return earliest_first[i];
    return NULL;
}

bool ends_run(const struct batch *batch) {
    return batch->answers.is_satisfied || failure_of(batch);
}

struct ending ending_of(const struct batch *batch) {
    struct ending ending = {.failure = failure_of(batch), .ends_run = ends_run(batch)};
    if (ending.failure == &batch->position.failure)
        return ending;
    ending.count = batch->verdicts.count;
    ending.asides = count_asides_passed(&batch->records, ending.count, batch->answers.is_satisfied);
    return ending;
}

void free_batch(struct batch *batch) {
    free_chunk(&batch->chunk);
    free_records(&batch->records);
    release(batch->known_answers.bytes);
    release(batch->hashes.values);
    let_go(batch->hashes.own);
    release(batch->answers.values);
    free_verdicts(&batch->verdicts);
    release(batch->dropped.bytes);
    release(batch->output.bytes);
}
