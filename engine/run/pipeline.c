/* The pipeline takes the lists to the set and on to the output, on several threads, with the same
 * result as on one. A thread does not stay at one step: it carries a batch through all of them, so
 * that the batch stays in its core's cache, and then fetches another.
 *
 *   1. read      in turn        cut the next chunk from the input
 *   2. split     in parallel    read the rest of it, and find its records and their keys
 *   3. hash      in parallel
 *   4. answer    in turn        add the keys to the set; lookups need no turn
 *   5. gather    in parallel    decide on each record, and put together what is to be printed
 *   6. write     in turn        print it, report a failure, make a checkpoint
 *
 * Each batch gets a ticket before it is read, and takes all three of its turns in the order of the
 * tickets. So the set sees the keys, and the output gets the lines, in input order.
 *
 * Texts differ so much in length that a thread would wait for its turn at the set a tenth of the
 * time. So with those it takes a second batch as far as step 3 meanwhile.
 *
 * A run ends when the reader has no more to give. A batch that fails, or that satisfies the pass,
 * brings that about early: in its turn at the set it closes the set to the batches behind it, which
 * are dropped, and in its turn at the output it stops the reader. Cancelling the job only stops the
 * reader.
 *
 * A pass with a backlog can have batches put away after step 3. The threads then run a second time,
 * and step 1 takes those chunks back. So all that follows from the answers is the same either way.
 */
#include "run/pipeline.h"

#include "common/clock.h"
#include "common/memory.h"
#include "common/threads.h"
#include "records/rules.h"
#include "run/delivery.h"
#include "run/flight.h"
#include "run/headers.h"
#include "run/printing.h"

#include <math.h>
#include <string.h>

enum { USUAL_WAITING_BYTES = 128 << 20, LEAST_KEPT_BYTES = 2 << 20 };

/* A checkpoint on idle input waits this long, or ten times what the last one took if that is
 * longer, so that input in bursts cannot keep a large set busy saving. */
static const double least_pause_seconds = 0.25, pause_per_checkpoint_time = 10;
/* With a backlog, a pause only serves to tell the user why nothing is printed. */
static const double backlog_pause_seconds = 5;

/* There is only one, so its fields are grouped by the turn that guards them, and not by size.
 * NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding) */
struct pipeline {
    struct turns at_input, at_set, at_output;
    const struct pass *pass;
    struct lists lists;
    atomic_uint_fast64_t next_ticket;
    struct stop stop;
    struct flight flight;
    size_t most_kept_bytes; /* of a thread's buffers, from one batch to the next */
    _Atomic enum { STREAMING, PUTTING_AWAY, TAKING_BACK } phase;
    /* These three are set by each checkpoint. */
    _Atomic double pause_seconds, next_checkpoint_at;
    atomic_uint_fast64_t saved_ticket;

    /* For the thread whose turn it is at the input. */
    struct reader reader;
    bool is_paused;
    uint64_t first_pause_ticket; /* since the last input */

    /* For the thread whose turn it is at the set. */
    bool is_set_closed;
    bool follows_checkpoint;
    bool has_had_keys;
    uint64_t line_number;
    uint64_t keys_since_checkpoint, bytes_since_checkpoint;
    struct first_list first_list;

    /* For the thread whose turn it is at the output. */
    struct totals totals;
    uint64_t keys_put_away;
    double writing_seconds; /* since the last checkpoint */
};

static double least_pause_of(const struct pass *pass) {
    return pass->pause_seconds > 0 ? fmin(pass->pause_seconds, least_pause_seconds)
                                   : least_pause_seconds;
}

static bool read_from_lists(struct pipeline *pipeline, struct batch *batch) {
    double pause_seconds = pipeline->pass->checkpoint ? pipeline->pause_seconds : 0;
    if (pipeline->pass->backlog)
        pause_seconds = backlog_pause_seconds;
    /* A further pause has nothing to say, and nothing to save once a checkpoint has been made. */
    if (!pipeline->is_paused)
        pipeline->first_pause_ticket = batch->ticket;
    else if (!pipeline->pass->checkpoint || pipeline->saved_ticket >= pipeline->first_pause_ticket)
        pause_seconds = 0;
    bool has_chunk = read_chunk(&pipeline->reader, &batch->chunk, pause_seconds);
    pipeline->is_paused = batch->chunk.is_pause;
    return has_chunk;
}

/* Returns false if there is no more input. */
static bool read_in_turn(struct pipeline *pipeline, struct batch *batch, struct turn turn) {
    const struct pass *pass = pipeline->pass;
    bool has_chunk;
    if (pipeline->phase == TAKING_BACK)
        has_chunk = !must_stop() && pass->backlog->take(pass->backlog_context, &batch->chunk,
                                                        &batch->known_answers);
    else
        has_chunk = read_from_lists(pipeline, batch);
    if (has_chunk)
        take_off(&pipeline->flight, size_of_text(batch->chunk.text));
    give_up_turn(&turn);
    complete_chunk(&batch->chunk);
    return has_chunk;
}

static bool read_step(struct pipeline *pipeline, struct batch *batch) {
    batch->ticket = atomic_fetch_add(&pipeline->next_ticket, 1);
    struct turn turn = take_turn(&pipeline->at_input, batch->ticket);
    await_room_in_flight(&pipeline->flight);
    return read_in_turn(pipeline, batch, turn);
}

/* For a thread that has another batch, which others may be waiting for. So it waits for nothing
 * here, and reads only regular files. */
static bool read_if_free(struct pipeline *pipeline, struct batch *batch) {
    uint_fast64_t ticket = pipeline->at_input.current;
    if (!pipeline->lists.bytes || pipeline->flight.bytes > pipeline->flight.most_bytes ||
        !atomic_compare_exchange_strong(&pipeline->next_ticket, &ticket, ticket + 1))
        return false;
    batch->ticket = ticket;
    return read_in_turn(pipeline, batch, take_turn(&pipeline->at_input, ticket));
}

static void split_step(const struct pass *pass, const struct chunk *chunk,
                       struct records *records) {
    struct text text = chunk->text;
    if (has_failed(&chunk->failure))
        text.end = text.start;
    find_records(&chunk->syntax, text, chunk->starts_list, records);
    make_keys(pass->key_maker, records);
    if (pass->screen)
        pass->screen(pass->screen_context, records);
}

/* Keys whose answers are known are hashed again only to find the bad one among them. */
static void hash_step(const struct pass *pass, struct batch *batch) {
    const struct records *records = &batch->records;
    reset_hashes(&batch->hashes, records, pass->hash != NULL);
    if (pass->hash && records->key_count > batch->known_answers.size)
        pass->hash(pass->context, records, &batch->hashes);
    else
        batch->hashes.count = records->key_count;
}

static bool is_from_seen_list(const struct pipeline *pipeline, const struct batch *batch) {
    return batch->chunk.list < pipeline->lists.seen_count;
}

static void answer_keys(const struct pipeline *pipeline, struct batch *batch, struct turn *turn) {
    const struct pass *pass = pipeline->pass;
    struct question question = {.chunk = &batch->chunk,
                                .records = &batch->records,
                                .hashes = batch->hashes.values,
                                .own = batch->hashes.own,
                                .known_answers = &batch->known_answers,
                                .count = batch->hashes.count,
                                .first_line = batch->position.first_line,
                                .is_from_seen_list = is_from_seen_list(pipeline, batch),
                                .turn = turn};
    if (question.count)
        pass->answer(pass->context, &question, &batch->answers);
}

static void decide_step(const struct pass *pass, struct batch *batch) {
    struct verdicts *verdicts = &batch->verdicts;
    decide_records(pass->decider, &batch->records, batch->hashes.own, batch->answers.values,
                   batch->answers.count, verdicts);
    if (pass->is_satisfied_by_one &&
        memchr(verdicts->values, pass->selected_answer, verdicts->count))
        batch->answers.is_satisfied = true;
}

/* A lookup has its verdicts before its turn, and they may show that a line was only a comment. */
static bool has_records(const struct pass *pass, const struct batch *batch) {
    const struct verdicts *verdicts = &batch->verdicts;
    if (batch->records.aside_count || !pass->only_looks_up)
        return batch->records.aside_count || batch->hashes.count;
    return memchr(verdicts->values, 0, verdicts->count) ||
           memchr(verdicts->values, 1, verdicts->count);
}

static void begin_list(struct pipeline *pipeline, struct batch *batch) {
    const struct pass *pass = pipeline->pass;
    const struct syntax *syntax = &batch->chunk.syntax;
    if (!is_from_seen_list(pipeline, batch)) {
        if (pass->begin && !pipeline->first_list.has_come)
            pass->begin(pass->context, syntax);
        place_header(&pipeline->first_list, pass, batch);
    }
    if (output_dir_of(pass))
        pipeline->has_had_keys = false;
    if (syntax->begins_history && pass->note_history && !has_failed(&batch->position.failure)) {
        await_earlier_turns(&pipeline->at_output, batch->ticket);
        pass->note_history(pass->history_context, syntax);
    }
}

/* The counts start again even if the checkpoint is put off, or each batch would wait for the
 * reader. */
static bool is_checkpoint_due(struct pipeline *pipeline, const struct batch *batch) {
    const struct pass *pass = pipeline->pass;
    pipeline->keys_since_checkpoint += batch->hashes.count;
    pipeline->bytes_since_checkpoint += (size_t)(batch->chunk.text.end - batch->chunk.text.start);
    bool is_due =
        batch->chunk.is_pause || seconds_now() >= pipeline->next_checkpoint_at ||
        (pass->checkpoint_keys && pipeline->keys_since_checkpoint >= pass->checkpoint_keys) ||
        (pass->checkpoint_bytes && pipeline->bytes_since_checkpoint >= pass->checkpoint_bytes);
    if (is_due)
        pipeline->keys_since_checkpoint = pipeline->bytes_since_checkpoint = 0;
    return is_due;
}

static void find_position(struct pipeline *pipeline, struct batch *batch) {
    struct position *position = &batch->position;
    position->first_line = batch->chunk.starts_list ? 1 : pipeline->line_number;
    pipeline->line_number = position->first_line + batch->records.line_ends;

    position->prints_header = position->prints_header_as_dropped = false;
    reset_failure(&position->failure);
    if (batch->chunk.starts_list && !has_failed(&batch->chunk.failure))
        begin_list(pipeline, batch);

    position->precedes_all_keys = !pipeline->has_had_keys;
    pipeline->has_had_keys |=
        !is_from_seen_list(pipeline, batch) && has_records(pipeline->pass, batch);

    position->is_checkpoint = pipeline->pass->checkpoint &&
                              (!output_dir_of(pipeline->pass) || batch->chunk.ends_list) &&
                              is_checkpoint_due(pipeline, batch);
    pipeline->follows_checkpoint = position->is_checkpoint;
}

static void use_turn_at_set(struct pipeline *pipeline, struct batch *batch, struct turn *turn) {
    /* The batch before makes its checkpoint in its turn at the output. No key may enter the set
     * until then, or it would be saved before it is printed. */
    if (pipeline->follows_checkpoint)
        await_earlier_turns(&pipeline->at_output, batch->ticket);
    find_position(pipeline, batch);
    /* This cannot wait for the answers, as the pass may let the next batch in before it returns. */
    pipeline->is_set_closed = ends_run(batch);
    if (pipeline->pass->only_looks_up || has_failed(&batch->position.failure))
        return;
    answer_keys(pipeline, batch, turn);
    if (turn->is_held)
        pipeline->is_set_closed = ends_run(batch);
}

static bool has_bad_input(const struct batch *batch) {
    return has_failed(&batch->chunk.failure) || has_failed(&batch->records.failure) ||
           has_failed(&batch->hashes.failure);
}

enum admission {
    DROPPED, /* an earlier batch has ended the run */
    ANSWERED,
    TO_PUT_AWAY,
};

static enum admission admit(struct pipeline *pipeline, const struct batch *batch) {
    const struct pass *pass = pipeline->pass;
    if (pipeline->is_set_closed)
        return DROPPED;
    if (pass->backlog && pipeline->phase == STREAMING &&
        pass->backlog->must_begin(pass->backlog_context, batch))
        pipeline->phase = PUTTING_AWAY;
    if (pipeline->phase != PUTTING_AWAY)
        return ANSWERED;
    pipeline->is_set_closed = has_bad_input(batch);
    return TO_PUT_AWAY;
}

static enum admission answer_step(struct pipeline *pipeline, struct batch *batch) {
    struct turn turn = take_turn(&pipeline->at_set, batch->ticket);
    enum admission admission = admit(pipeline, batch);
    if (admission == ANSWERED)
        use_turn_at_set(pipeline, batch, &turn);
    give_up_turn(&turn);
    return admission;
}

static void report_progress(const struct pipeline *pipeline, struct progress progress) {
    const struct caller *caller = present_caller();
    const struct pass *pass = pipeline->pass;
    progress.total_bytes = pipeline->lists.bytes;
    progress.writes_output = pass->printing != PRINT_NOTHING && pass->printing != PRINT_KEYLESS &&
                             pass->outputs->kept.fd >= 0;
    if (caller->watch)
        caller->watch(caller->context, &progress);
}

/* Bad input is reported when its batch comes back. Returns false if there is some. */
static bool put_away(struct pipeline *pipeline, struct batch *batch) {
    const struct pass *pass = pipeline->pass;
    pass->backlog->prepare(pass->backlog_context, batch);
    struct turn turn = take_turn(&pipeline->at_output, batch->ticket);
    pass->backlog->put(pass->backlog_context, batch);
    pipeline->keys_put_away += batch->hashes.count;
    report_progress(pipeline, (struct progress){.bytes = batch->chunk.bytes_read,
                                                .records = pipeline->totals.counts.records +
                                                           pipeline->keys_put_away});
    if (has_bad_input(batch))
        request_stop(&pipeline->stop);
    give_up_turn(&turn);
    return !has_bad_input(batch);
}

/* The output's reader may also be the input's writer, and mean to write more before it reads. So a
 * checkpoint is put off if the reader takes too long. One that has held up the writes is merely
 * slow, and gets as long again. Idle input needs no wait, as the next pause will try again. */
static bool is_output_read(struct pipeline *pipeline, const struct batch *batch) {
    struct output *output = &pipeline->pass->outputs->kept;
    if (batch->chunk.is_pause)
        return !has_unread_output(output);
    double patience = least_pause_seconds + pipeline->writing_seconds;
    if (await_reader_for(output, patience))
        return true;
    pipeline->next_checkpoint_at =
        seconds_now() + fmax(pipeline->pass->checkpoint_seconds, patience);
    return false;
}

static void make_checkpoint(struct pipeline *pipeline, const struct batch *batch) {
    const struct pass *pass = pipeline->pass;
    if (!is_output_read(pipeline, batch))
        return;
    double started_at = seconds_now();
    if (pass->checkpoint(pass->context))
        pipeline->saved_ticket = batch->ticket;
    pipeline->writing_seconds = 0;
    double now = seconds_now();
    double pause = fmin((now - started_at) * pause_per_checkpoint_time, pass->checkpoint_seconds);
    pipeline->pause_seconds = fmax(pause, least_pause_of(pass));
    pipeline->next_checkpoint_at = now + pass->checkpoint_seconds;
}

static void write_batch(struct pipeline *pipeline, const struct batch *batch,
                        struct ending ending) {
    struct outputs *outputs = pipeline->pass->outputs;
    write_output(&outputs->dropped, batch->dropped.bytes, batch->dropped.size);
    if (!outputs->output_dir) {
        double started_at = seconds_now();
        write_output(&outputs->kept, batch->output.bytes, batch->output.size);
        pipeline->writing_seconds += seconds_now() - started_at;
        return;
    }
    /* After a failure, a later output must not appear as if all before it were whole. */
    if (pipeline->totals.job_status)
        return;
    struct keys_of_list keys = {.has_any = ending.count > 0};
    keys.has_new = keys.has_any && memchr(batch->verdicts.values, 1, ending.count);
    write_output_of_list(outputs->output_dir, batch->chunk.list - pipeline->lists.seen_count,
                         batch->output.bytes, batch->output.size, keys);
    if (batch->chunk.ends_list && !ending.ends_run)
        finish_output_of_list(outputs->output_dir);
}

/* Of the records that had keys. Only a decider or a failure leaves some without a verdict. */
static struct counts count_verdicts(const struct pass *pass, const struct batch *batch,
                                    struct ending ending) {
    const uint8_t *values = batch->verdicts.values;
    uint64_t undecided =
        pass->decider.decide || ending.failure ? count_byte(values, ending.count, NO_ANSWER) : 0;
    return (struct counts){ending.count - undecided,
                           count_byte(values, ending.count, (char)pass->selected_answer)};
}

static void account_for(struct pipeline *pipeline, const struct batch *batch, struct ending ending,
                        struct counts counts) {
    const struct pass *pass = pipeline->pass;
    struct totals *totals = &pipeline->totals;
    remark_on(&totals->remarks, batch, ending);
    if (pass->watch)
        pass->watch(pass->watch_context, batch);
    if (pass->exceptions)
        collect_exceptions(pass->exceptions, &batch->records, ending.asides);
    add_text_counts(&totals->text_counts, batch->verdicts.text_counts);
    totals->keys += counts.records;
    totals->selected += counts.kept;
    struct counts all = {ending.asides,
                         pass->aside_answer == pass->selected_answer ? ending.asides : 0};
    add_counts(&all, counts);
    add_counts(&totals->counts, all);
    if (pass->list_results) {
        struct list_result *list =
            &pass->list_results[batch->chunk.list - pipeline->lists.seen_count];
        add_counts(&list->counts, all);
        add_counts(&list->with_keys, counts);
    }
}

static void write_step(struct pipeline *pipeline, struct batch *batch, struct ending ending) {
    const struct pass *pass = pipeline->pass;
    struct totals *totals = &pipeline->totals;
    bool is_seen = is_from_seen_list(pipeline, batch), prints = pass->outputs && !is_seen;
    struct counts counts = count_verdicts(pass, batch, ending);
    if (prints)
        gather_output(pass, batch, ending);

    struct turn turn = take_turn(&pipeline->at_output, batch->ticket);
    if (prints)
        write_batch(pipeline, batch, ending);
    if (!is_seen)
        account_for(pipeline, batch, ending, counts);
    report_progress(pipeline, (struct progress){.bytes = batch->chunk.bytes_read,
                                                .records = totals->counts.records});
    /* A set that breaks down fails the batches behind as well. One report is enough. */
    if (ending.failure && !totals->job_status) {
        totals->job_status = ending.failure->job_status;
        report_failure(batch, ending.failure);
    }
    if (ending.ends_run)
        request_stop(&pipeline->stop);
    else if (batch->position.is_checkpoint && !totals->job_status)
        make_checkpoint(pipeline, batch);
    give_up_turn(&turn);
}

/* From the second step on, all that needs no turn. */
static void prepare_batch(struct pipeline *pipeline, struct batch *batch) {
    split_step(pipeline->pass, &batch->chunk, &batch->records);
    hash_step(pipeline->pass, batch);
    reset_answers(&batch->answers, &batch->records);
    if (pipeline->pass->only_looks_up) {
        answer_keys(pipeline, batch, NULL);
        decide_step(pipeline->pass, batch);
    }
}

/* Returns false once this thread is to read no more. */
static bool finish_batch(struct pipeline *pipeline, struct batch *batch) {
    enum admission admission = answer_step(pipeline, batch);
    if (admission != ANSWERED)
        return admission == TO_PUT_AWAY && put_away(pipeline, batch);
    if (!pipeline->pass->only_looks_up)
        decide_step(pipeline->pass, batch);
    struct ending ending = ending_of(batch);
    write_step(pipeline, batch, ending);
    return !ending.ends_run;
}

static void land_batch(struct pipeline *pipeline, struct batch *batch) {
    size_t size = size_of_text(batch->chunk.text);
    if (size > pipeline->most_kept_bytes) {
        free_batch(batch);
        *batch = (struct batch){0};
    }
    land(&pipeline->flight, size);
}

static bool fetch_batch(struct pipeline *pipeline, struct batch *batch) {
    if (!read_step(pipeline, batch))
        return false;
    prepare_batch(pipeline, batch);
    return true;
}

/* Fetches into the spare one, if the batch would otherwise wait for its turn at the set. */
static bool fetch_ahead(struct pipeline *pipeline, const struct batch *batch, struct batch *spare) {
    if (!pipeline->pass->works_ahead || pipeline->at_set.current >= batch->ticket ||
        !read_if_free(pipeline, spare))
        return false;
    prepare_batch(pipeline, spare);
    return true;
}

static void carry_batches(void *context) {
    struct pipeline *pipeline = context;
    struct batch batches[2] = {0}, *batch = &batches[0], *spare = &batches[1];
    bool may_read = true, has_batch = fetch_batch(pipeline, batch);
    while (has_batch) {
        bool is_ahead = may_read && fetch_ahead(pipeline, batch, spare);
        may_read &= finish_batch(pipeline, batch);
        land_batch(pipeline, batch);
        if (is_ahead) {
            struct batch *finished = batch;
            batch = spare;
            spare = finished;
        } else {
            has_batch = may_read && fetch_batch(pipeline, batch);
        }
    }
    free_batch(batch);
    free_batch(spare);
}

static void take_back(struct pipeline *pipeline, unsigned threads) {
    if (!pipeline->pass->backlog->settle(pipeline->pass->backlog_context))
        return;
    pipeline->phase = TAKING_BACK;
    pipeline->is_set_closed = false;
    pipeline->next_ticket = 0;
    pipeline->at_input.current = pipeline->at_set.current = pipeline->at_output.current = 0;
    run_on_threads(threads, carry_batches, pipeline);
}

struct totals run_pipeline(const struct pass *pass, const struct lists *lists) {
    double started_at = seconds_now();
    struct pipeline pipeline = {.pass = pass,
                                .lists = *lists,
                                .at_input = TURNS_INIT,
                                .at_set = TURNS_INIT,
                                .at_output = TURNS_INIT,
                                .pause_seconds = least_pause_of(pass),
                                .next_checkpoint_at = started_at + pass->checkpoint_seconds};
    unsigned threads = are_typed(lists) ? 1 : pass->threads;
    uint64_t waiting_bytes =
        lists->most_waiting_bytes ? lists->most_waiting_bytes : USUAL_WAITING_BYTES;
    pipeline.flight = (struct flight)FLIGHT_INIT(waiting_bytes);
    pipeline.most_kept_bytes =
        threads == 1 ? SIZE_MAX : larger(waiting_bytes / threads, LEAST_KEPT_BYTES);
    if (!are_typed(lists)) /* nobody types a key for it to be passed over */
        pipeline.lists.syntax.skipping = pass->skipping;
    open_stop(&pipeline.stop);
    open_reader(&pipeline.reader, &pipeline.lists,
                chunk_sizes_for(pass->wants_small_chunks ? 1 : threads), threads, &pipeline.stop);
    if (pass->is_satisfied_at_once)
        request_stop(&pipeline.stop);

    report_progress(&pipeline, (struct progress){0});
    run_on_threads(threads, carry_batches, &pipeline);
    if (!pipeline.totals.job_status)
        check_mapped_lists(pipeline.reader.mapped_lists);
    close_reader(&pipeline.reader);
    if (pipeline.phase == PUTTING_AWAY)
        take_back(&pipeline, threads);

    close_stop(&pipeline.stop);
    report_progress(&pipeline, (struct progress){.has_ended = true});
    pipeline.totals.seconds = seconds_now() - started_at;
    return pipeline.totals;
}
