#include "run/printing.h"

#include "bitsift_text.h"
#include "run/choosing.h"

_Static_assert(BUFFER_SLACK >= BITSIFT_JOIN_SLACK, "both the text and the output need that slack");

/* What goes into one of a batch's two outputs. */
struct selection {
    struct buffer *output;
    enum printing printing;
    uint8_t verdict, aside_verdict;
    bool has_header;
    const struct rewriting *rewriting, *rewritings_end; /* those still to come */
};

static bool prints_asides(const struct selection *selection) {
    return selection->printing != PRINT_NOTHING && selection->aside_verdict == selection->verdict;
}

/* A byte-order mark is printed only with the line that it stood before, and only at the very start
 * of the output. Further down, the next program would take it for part of a key. */
static bool prints_mark(const struct selection *selection, const struct batch *batch,
                        struct ending ending) {
    const struct records *records = &batch->records;
    if (!batch->chunk.follows_mark || !batch->position.precedes_all_keys ||
        batch->position.extends_file || selection->printing != PRINT_SELECTED ||
        !batch->chunk.syntax.format->prints_whole_lines)
        return false;
    if (records->header.data)
        return selection->has_header;
    if (ending.asides > 0 && records->asides[0].span.data == batch->chunk.text.start)
        return prints_asides(selection);
    return ending.count > 0 && records->spans[0].data == batch->chunk.text.start &&
           batch->verdicts.values[0] == selection->verdict;
}

static void gather_line(struct buffer *output, const struct batch *batch, bitsift_key line) {
    append(output, line.data, line.size);
    append(output, &batch->chunk.syntax.terminator, 1);
}

static void gather_answers(struct buffer *output, const uint8_t *answers, size_t count,
                           char terminator) {
    reserve(output, output->size + 2 * count);
    for (size_t i = 0; i < count; i++) {
        output->bytes[output->size++] = answers[i] ? '1' : '0';
        output->bytes[output->size++] = terminator;
    }
}

static void gather_copies(const struct selection *selection, const struct batch *batch,
                          size_t first, size_t end) {
    if (first == end)
        return;
    struct buffer *output = selection->output;
    const bitsift_key *spans = batch->records.spans + first;
    const uint8_t *verdicts = batch->verdicts.values + first;
    char terminator = batch->chunk.syntax.terminator;
    if (selection->printing == PRINT_ANSWERS)
        gather_answers(output, verdicts, end - first, terminator);
    if (selection->printing != PRINT_SELECTED)
        return;
    reserve(output, output->size + (size_t)(batch->chunk.text.end - (const char *)spans[0].data));
    output->size += bitsift_join_lines(spans, verdicts, end - first, selection->verdict, terminator,
                                       output->bytes + output->size);
}

static void gather_records(struct selection *selection, const struct batch *batch, size_t first,
                           size_t end) {
    for (; selection->rewriting != selection->rewritings_end && selection->rewriting->record < end;
         selection->rewriting++) {
        struct rewriting rewriting = *selection->rewriting;
        gather_copies(selection, batch, first, rewriting.record);
        first = rewriting.record + 1;
        bool is_selected = selection->printing == PRINT_SELECTED &&
                           batch->verdicts.values[rewriting.record] == selection->verdict;
        if (is_selected || selection->printing == PRINT_REWRITTEN)
            gather_line(
                selection->output, batch,
                (bitsift_key){batch->verdicts.rewritten.bytes + rewriting.start, rewriting.size});
    }
    gather_copies(selection, batch, first, end);
}

static void gather_aside(const struct selection *selection, const struct batch *batch,
                         bitsift_key span) {
    if (selection->printing == PRINT_ANSWERS)
        gather_answers(selection->output, &selection->aside_verdict, 1,
                       batch->chunk.syntax.terminator);
    else if (prints_asides(selection))
        gather_line(selection->output, batch, span);
}

static void gather(struct selection *selection, const struct batch *batch, struct ending ending) {
    const struct records *records = &batch->records;
    if (batch->chunk.syntax.is_parquet && selection->printing == PRINT_SELECTED) {
        choose_rows(batch, ending, (struct choice){selection->verdict, prints_asides(selection)},
                    selection->output);
        return;
    }
    if (selection->has_header && selection->printing != PRINT_NOTHING &&
        selection->printing != PRINT_REWRITTEN)
        gather_line(selection->output, batch, records->header);
    size_t first = 0;
    for (size_t i = 0; i < ending.asides; i++) {
        bitsift_key span = records->asides[i].span;
        size_t end = first;
        while (end < ending.count && records->spans[end].data < span.data)
            end++;
        gather_records(selection, batch, first, end);
        gather_aside(selection, batch, span);
        first = end;
    }
    gather_records(selection, batch, first, ending.count);
}

void gather_output(const struct pass *pass, struct batch *batch, struct ending ending) {
    const struct buffer *rewritings = &batch->verdicts.rewritings;
    struct selection kept = {.output = &batch->output,
                             .printing = pass->printing,
                             .verdict = pass->selected_answer,
                             .aside_verdict = pass->aside_answer,
                             .has_header = batch->position.prints_header};
    if (rewritings->size) {
        kept.rewriting = (const struct rewriting *)rewritings->bytes;
        kept.rewritings_end = kept.rewriting + rewritings->size / sizeof *kept.rewriting;
    }
    struct selection dropped = kept;
    batch->output.size = batch->dropped.size = 0;
    if (prints_mark(&kept, batch, ending))
        append(&batch->output, BYTE_ORDER_MARK, BYTE_ORDER_MARK_SIZE);
    gather(&kept, batch, ending);
    if (!prints_dropped(pass))
        return;
    /* Several inputs may have marks, and the dropped records of all follow one header. */
    if (batch->position.prints_header_as_dropped && batch->chunk.follows_mark)
        append(&batch->dropped, BYTE_ORDER_MARK, BYTE_ORDER_MARK_SIZE);
    dropped.output = &batch->dropped;
    dropped.printing = PRINT_SELECTED;
    dropped.verdict = !pass->selected_answer;
    dropped.has_header = batch->position.prints_header_as_dropped;
    gather(&dropped, batch, ending);
}
