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
    answers->comments = 0;
    answers->is_satisfied = false;
    reset_failure(&answers->failure);
}

/* Whatever stopped the batch at the earliest record is what a run of one record at a time would
 * have met first. */
struct ending ending_of(const struct batch *batch) {
    if (has_failed(&batch->position.failure))
        return (struct ending){.count = 0, .failure = &batch->position.failure, .ends_run = true};
    size_t count = batch->answers.count;
    if (batch->answers.is_satisfied)
        return (struct ending){.count = count, .ends_run = true};
    const struct failure *earliest_first[] = {&batch->answers.failure, &batch->hashes.failure,
                                              &batch->records.failure, &batch->chunk.failure, NULL};
    for (size_t i = 0; earliest_first[i]; i++)
        if (has_failed(earliest_first[i]))
            return (struct ending){.count = count, .failure = earliest_first[i], .ends_run = true};
    return (struct ending){.count = count};
}

void free_batch(struct batch *batch) {
    free_chunk(&batch->chunk);
    free_records(&batch->records);
    free(batch->hashes.values);
    free(batch->answers.values);
    free(batch->output.bytes);
}
