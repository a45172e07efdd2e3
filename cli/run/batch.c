#include "run/batch.h"

#include "common/memory.h"

#include <stdlib.h>

void reset_hashes(struct hashes *hashes, const struct records *records, bool needs_values) {
    if (needs_values && hashes->capacity < records->capacity) {
        hashes->capacity = records->capacity;
        hashes->values = resize(hashes->values, hashes->capacity * sizeof *hashes->values);
    }
    hashes->count = 0;
    reset_failure(&hashes->failure);
}

void reset_answers(struct answers *answers, const struct records *records) {
    if (answers->capacity < records->capacity) {
        answers->capacity = records->capacity;
        answers->values = resize(answers->values, answers->capacity);
    }
    answers->count = 0;
    answers->uncounted = 0;
    reserve(&answers->notes, 0);
    answers->notes.size = 0;
    answers->is_satisfied = false;
    reset_failure(&answers->failure);
}

void join_answers_of_lines(const struct records *records, struct answers *answers) {
    for (size_t i = 0, first = 0; i < answers->count; i++) {
        if (records->spans[i].data != records->spans[first].data)
            first = i;
        if (i == first)
            continue;
        if (answers->values[i] == 1)
            answers->values[first] = 1;
        answers->values[i] = NO_ANSWER;
        answers->uncounted++;
    }
}

/* Those before the first record that has no answer. A job that is satisfied stops at the last one
 * that has. */
static size_t count_asides_passed(const struct records *records, const struct answers *answers) {
    if (answers->count == records->count && !answers->is_satisfied)
        return records->aside_count;
    size_t stop = answers->is_satisfied && answers->count ? answers->count - 1 : answers->count;
    size_t passed = 0;
    while (passed < records->aside_count &&
           records->asides[passed].span.data < records->spans[stop].data)
        passed++;
    return passed;
}

/* Whatever stopped the batch at the earliest record is what a run of one record at a time would
 * have met first. */
struct ending ending_of(const struct batch *batch) {
    if (has_failed(&batch->position.failure))
        return (struct ending){.count = 0, .failure = &batch->position.failure, .ends_run = true};
    struct ending ending = {.count = batch->answers.count,
                            .asides = count_asides_passed(&batch->records, &batch->answers),
                            .ends_run = batch->answers.is_satisfied};
    const struct failure *earliest_first[] = {&batch->answers.failure, &batch->hashes.failure,
                                              &batch->records.failure, &batch->chunk.failure, NULL};
    for (size_t i = 0; earliest_first[i] && !ending.ends_run; i++) {
        ending.ends_run = has_failed(earliest_first[i]);
        ending.failure = ending.ends_run ? earliest_first[i] : NULL;
    }
    return ending;
}

void free_batch(struct batch *batch) {
    free_chunk(&batch->chunk);
    free_records(&batch->records);
    free(batch->known_answers.bytes);
    free(batch->hashes.values);
    if (batch->hashes.own)
        batch->hashes.free_own(batch->hashes.own);
    free(batch->answers.values);
    free(batch->answers.notes.bytes);
    free(batch->output.bytes);
}
