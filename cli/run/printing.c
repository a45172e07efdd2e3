#include "run/printing.h"

#include "output/gather.h"

static bool prints_asides(const struct job *job) {
    return job->printing != PRINT_NOTHING && job->aside_answer == job->selected_answer;
}

/* A byte-order mark is printed only with the line that it stood before, and only at the very start
 * of the output. Further down, the next program would take it for part of a key. */
static bool prints_mark(const struct job *job, const struct batch *batch, struct ending ending) {
    const struct records *records = &batch->records;
    if (!batch->chunk.follows_mark || !batch->position.precedes_all_keys ||
        job->printing != PRINT_SELECTED || !batch->chunk.syntax.format->prints_whole_lines)
        return false;
    if (records->header.data)
        return batch->position.has_first_header;
    if (ending.asides > 0 && records->asides[0].span.data == batch->chunk.text.start)
        return prints_asides(job);
    return ending.count > 0 && records->spans[0].data == batch->chunk.text.start &&
           batch->answers.values[0] == job->selected_answer;
}

static void gather_line(struct batch *batch, bitsift_key line) {
    append(&batch->output, line.data, line.size);
    append(&batch->output, &batch->chunk.syntax.terminator, 1);
}

static void gather_records(const struct job *job, struct batch *batch, size_t first, size_t end) {
    if (first == end)
        return;
    const bitsift_key *spans = batch->records.spans + first;
    const uint8_t *answers = batch->answers.values + first;
    char terminator = batch->chunk.syntax.terminator;
    size_t text_size = (size_t)(batch->chunk.text.end - (const char *)spans[0].data);
    if (job->printing == PRINT_SELECTED)
        gather_selected(&batch->output, spans, answers, end - first, text_size,
                        job->selected_answer, terminator);
    if (job->printing == PRINT_ANSWERS)
        gather_answers(&batch->output, answers, end - first, terminator);
}

static void gather_aside(const struct job *job, struct batch *batch, bitsift_key span) {
    if (job->printing == PRINT_ANSWERS)
        gather_answers(&batch->output, &job->aside_answer, 1, batch->chunk.syntax.terminator);
    else if (prints_asides(job))
        gather_line(batch, span);
}

void gather_output(const struct job *job, struct batch *batch, struct ending ending) {
    const struct records *records = &batch->records;
    batch->output.size = 0;
    if (job->printing == PRINT_NOTES) {
        if (ending.count)
            append(&batch->output, batch->answers.notes.bytes, batch->answers.notes.size);
        return;
    }
    if (prints_mark(job, batch, ending))
        append(&batch->output, BYTE_ORDER_MARK, BYTE_ORDER_MARK_SIZE);
    if (batch->position.has_first_header && job->printing != PRINT_NOTHING)
        gather_line(batch, records->header);
    size_t first = 0;
    for (size_t i = 0; i < ending.asides; i++) {
        bitsift_key span = records->asides[i].span;
        size_t end = first;
        while (end < ending.count && records->spans[end].data < span.data)
            end++;
        gather_records(job, batch, first, end);
        gather_aside(job, batch, span);
        first = end;
    }
    gather_records(job, batch, first, ending.count);
}
