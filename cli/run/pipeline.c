/* The pipeline takes the lists to the set and on to the output, on several threads, with the same
 * result as on one. A thread does not stay at one step: it carries a batch through all of them, so
 * that the batch stays in its core's cache, and then fetches another.
 *
 *   1. read      in turn        cut the next chunk from the input
 *   2. split     in parallel    find its records and their keys
 *   3. hash      in parallel
 *   4. answer    in turn        add the keys to the set; lookups need no turn
 *   5. gather    in parallel    put together what is to be printed
 *   6. write     in turn        print it, report a failure, make a checkpoint
 *
 * Each batch gets a ticket before it is read, and takes all three of its turns in the order of the
 * tickets. So the set sees the keys, and the output gets the lines, in input order.
 *
 * A run ends when the reader has no more to give. A batch that fails, or that satisfies the job,
 * brings that about early: in its turn at the set it closes the set to the batches behind it, which
 * are dropped, and in its turn at the output it stops the reader. A signal only stops
 * the reader. */
#include "run/pipeline.h"

#include "common/clock.h"
#include "common/phrases.h"
#include "output/gather.h"
#include "output/stdout.h"
#include "run/progress.h"
#include "run/signals.h"
#include "run/threads.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A checkpoint on idle input waits this long, or ten times what the last one took if that is
 * longer, so that input in bursts cannot keep a large set busy saving. */
static const double least_pause_seconds = 0.25, pause_per_checkpoint_time = 10;

struct pipeline {
    struct turns at_input, at_set, at_output;
    const struct job *job;
    const struct lists *lists;
    atomic_uint_fast64_t next_ticket;
    struct stop stop;
    /* These two are set by each checkpoint. */
    _Atomic double pause_seconds, next_checkpoint_at;

    /* For the thread whose turn it is at the input. */
    struct reader reader;
    bool is_paused;

    /* For the thread whose turn it is at the set. */
    bool is_set_closed;
    bool follows_checkpoint;
    bool has_had_keys;
    uint64_t line_number;
    struct buffer first_header;

    /* For the thread whose turn it is at the output. */
    struct totals totals;
    struct progress_bar progress;
};

/* Returns false if there is no more input. */
static bool read_step(struct pipeline *pipeline, struct batch *batch) {
    release_chunk(&batch->chunk); /* before the turn, as unmapping takes a while */
    batch->ticket = atomic_fetch_add(&pipeline->next_ticket, 1);
    struct turn turn = take_turn(&pipeline->at_input, batch->ticket);
    /* A pause is for a checkpoint, and a second one in a row would have nothing to save. */
    bool wants_pause = pipeline->job->checkpoint && !pipeline->is_paused;
    double pause_seconds = wants_pause ? pipeline->pause_seconds : 0;
    bool has_chunk = read_chunk(&pipeline->reader, &batch->chunk, pause_seconds);
    pipeline->is_paused = batch->chunk.is_pause;
    give_up_turn(&turn);
    return has_chunk;
}

static void split_step(const struct pipeline *pipeline, const struct chunk *chunk,
                       struct records *records) {
    struct text text = chunk->text;
    if (has_failed(&chunk->failure))
        text.end = text.start;
    struct skipping skipping = pipeline->job->skipping;
    if (are_typed(pipeline->lists))
        skipping = (struct skipping){0}; /* nobody types a key for it to be passed over */
    find_records(&pipeline->lists->syntax, text, chunk->starts_list, skipping, records);
}

static void hash_step(const struct job *job, const struct records *records, struct hashes *hashes) {
    reset_hashes(hashes, records, job->hash != NULL);
    if (job->hash && records->count)
        job->hash(job->context, records, hashes);
    else
        hashes->count = records->count;
}

static void answer_keys(const struct job *job, struct batch *batch, struct turn *turn) {
    struct question question = {.chunk = &batch->chunk,
                                .records = &batch->records,
                                .hashes = batch->hashes.values,
                                .count = batch->hashes.count,
                                .turn = turn};
    if (question.count)
        job->answer(job->context, &question, &batch->answers);
}

/* Only the first header is printed. A later one that differs may mean other columns. */
static void compare_header(struct buffer *first, bitsift_key header, struct position *position) {
    header = without_cr(header);
    if (!first->bytes) {
        append(first, header.data, header.size);
        position->has_first_header = true;
    } else if (header.size != first->size || memcmp(header.data, first->bytes, header.size) != 0) {
        fail_at(&position->failure, header.data, "the header %s differs from the first file's, %s",
                quoted_phrase(header.data, header.size).text,
                quoted_phrase(first->bytes, first->size).text);
    }
}

static void find_position(struct pipeline *pipeline, struct batch *batch) {
    struct position *position = &batch->position;
    position->first_line = batch->chunk.starts_list ? 1 : pipeline->line_number;
    pipeline->line_number = position->first_line + batch->records.line_ends;

    position->has_first_header = false;
    reset_failure(&position->failure);
    if (batch->records.header.data)
        compare_header(&pipeline->first_header, batch->records.header, position);

    position->precedes_all_keys = !pipeline->has_had_keys;
    pipeline->has_had_keys |= batch->hashes.count > batch->answers.comments;

    position->is_checkpoint =
        pipeline->job->checkpoint &&
        (batch->chunk.is_pause || seconds_now() >= pipeline->next_checkpoint_at);
    pipeline->follows_checkpoint = position->is_checkpoint;
}

static void use_turn_at_set(struct pipeline *pipeline, struct batch *batch, struct turn *turn) {
    /* The batch before makes its checkpoint in its turn at the output. No key may enter the set
     * until then, or it would be saved before it is printed. */
    if (pipeline->follows_checkpoint)
        await_earlier_turns(&pipeline->at_output, batch->ticket);
    find_position(pipeline, batch);
    /* This cannot wait for the answers, as the job may let the next batch in before it returns. */
    pipeline->is_set_closed = ending_of(batch).ends_run;
    if (pipeline->job->only_looks_up || has_failed(&batch->position.failure))
        return;
    answer_keys(pipeline->job, batch, turn);
    if (turn->is_held)
        pipeline->is_set_closed = ending_of(batch).ends_run;
}

/* Returns false if an earlier batch has ended the run. */
static bool answer_step(struct pipeline *pipeline, struct batch *batch) {
    reset_answers(&batch->answers, &batch->records);
    if (pipeline->job->only_looks_up)
        answer_keys(pipeline->job, batch, NULL);
    struct turn turn = take_turn(&pipeline->at_set, batch->ticket);
    bool is_admitted = !pipeline->is_set_closed;
    if (is_admitted)
        use_turn_at_set(pipeline, batch, &turn);
    give_up_turn(&turn);
    return is_admitted;
}

/* A byte-order mark is printed only with the line that it stood before, and only at the very start
 * of the output. Further down, the next program would take it for part of a key. */
static bool prints_mark(const struct pipeline *pipeline, const struct batch *batch, size_t count) {
    const struct job *job = pipeline->job;
    if (!batch->chunk.follows_mark || !batch->position.precedes_all_keys ||
        job->printing != PRINT_SELECTED || !pipeline->lists->syntax.format->prints_whole_lines)
        return false;
    if (batch->records.header.data)
        return batch->position.has_first_header;
    return count > 0 && batch->records.spans[0].data == batch->chunk.text.start &&
           batch->answers.values[0] == job->selected_answer;
}

static void gather_step(const struct pipeline *pipeline, struct batch *batch, size_t count) {
    const struct job *job = pipeline->job;
    const struct records *records = &batch->records;
    char terminator = pipeline->lists->syntax.terminator;
    struct buffer *output = &batch->output;
    output->size = 0;
    if (prints_mark(pipeline, batch, count))
        append(output, BYTE_ORDER_MARK, BYTE_ORDER_MARK_SIZE);
    if (batch->position.has_first_header && job->printing != PRINT_NOTHING) {
        append(output, records->header.data, records->header.size);
        append(output, &terminator, 1);
    }
    if (job->printing == PRINT_SELECTED)
        gather_selected(output, records->spans, batch->answers.values, count,
                        size_of_text(batch->chunk.text), job->selected_answer, terminator);
    if (job->printing == PRINT_ANSWERS)
        gather_answers(output, batch->answers.values, count, terminator);
}

static void report_failure(const struct lists *lists, const struct batch *batch,
                           const struct failure *failure) {
    struct text text = batch->chunk.text;
    if (!failure->at) {
        say("%s", failure->message);
    } else if (are_typed(lists)) {
        say("%s: %s", text.list_name, failure->message);
    } else {
        uint64_t line =
            batch->position.first_line +
            count_byte(text.start, (size_t)(failure->at - text.start), lists->syntax.terminator);
        say("%s: line %llu: %s", text.list_name, (unsigned long long)line, failure->message);
    }
}

static void make_checkpoint(struct pipeline *pipeline) {
    const struct job *job = pipeline->job;
    double started_at = seconds_now();
    job->checkpoint(job->context);
    double now = seconds_now();
    double pause = fmin((now - started_at) * pause_per_checkpoint_time, job->checkpoint_seconds);
    pipeline->pause_seconds = fmax(pause, least_pause_seconds);
    pipeline->next_checkpoint_at = now + job->checkpoint_seconds;
}

static void write_step(struct pipeline *pipeline, const struct batch *batch, struct ending ending) {
    struct totals *totals = &pipeline->totals;
    uint64_t keys = ending.count ? ending.count - batch->answers.comments : 0;
    uint64_t selected =
        count_byte(batch->answers.values, ending.count, (char)pipeline->job->selected_answer);

    struct turn turn = take_turn(&pipeline->at_output, batch->ticket);
    write_output(batch->output.bytes, batch->output.size);
    totals->keys += keys;
    totals->selected += selected;
    update_progress(&pipeline->progress, batch->chunk.bytes_read, totals->keys);
    /* A set that breaks down fails the batches behind as well. One report is enough. */
    if (ending.failure && !totals->exit_status) {
        totals->exit_status = ending.failure->exit_status;
        report_failure(pipeline->lists, batch, ending.failure);
    }
    if (ending.ends_run)
        request_stop(&pipeline->stop);
    else if (batch->position.is_checkpoint)
        make_checkpoint(pipeline);
    give_up_turn(&turn);
}

/* Returns false once this thread has no more to do. */
static bool carry_batch(struct pipeline *pipeline, struct batch *batch) {
    if (!read_step(pipeline, batch))
        return false;
    split_step(pipeline, &batch->chunk, &batch->records);
    hash_step(pipeline->job, &batch->records, &batch->hashes);
    if (!answer_step(pipeline, batch))
        return false;
    struct ending ending = ending_of(batch);
    gather_step(pipeline, batch, ending.count);
    write_step(pipeline, batch, ending);
    return !ending.ends_run;
}

static void *carry_batches(void *pipeline) {
    struct batch batch = {0};
    while (carry_batch(pipeline, &batch))
        continue;
    free_batch(&batch);
    return NULL;
}

struct totals run_pipeline(const struct job *job, const struct lists *lists) {
    double started_at = seconds_now();
    bool prints_lines = job->printing == PRINT_SELECTED || job->printing == PRINT_ANSWERS;
    struct pipeline pipeline = {.job = job,
                                .lists = lists,
                                .at_input = TURNS_INIT,
                                .at_set = TURNS_INIT,
                                .at_output = TURNS_INIT,
                                .pause_seconds = least_pause_seconds,
                                .next_checkpoint_at = started_at + job->checkpoint_seconds,
                                .progress = start_progress(lists->bytes, prints_lines)};
    unsigned threads = are_typed(lists) ? 1 : job->threads;
    open_stop(&pipeline.stop);
    open_reader(&pipeline.reader, lists, chunk_sizes_for(threads), &pipeline.stop);
    if (job->is_satisfied_at_once)
        request_stop(&pipeline.stop);

    direct_signals_to(&pipeline.stop);
    run_on_threads(threads, carry_batches, &pipeline);
    direct_signals_to(NULL);

    close_reader(&pipeline.reader);
    close_stop(&pipeline.stop);
    free(pipeline.first_header.bytes);
    wipe_progress();
    pipeline.totals.seconds = seconds_now() - started_at;
    return pipeline.totals;
}
