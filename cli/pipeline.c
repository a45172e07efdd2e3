#include "pipeline.h"

#include "output.h"
#include "progress.h"
#include "quantities.h"
#include "reader.h"
#include "turns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A commit on idle input waits this long, or ten times what the last one took if that is longer,
 * so that input in bursts cannot keep a large set busy saving. */
static const double least_pause_seconds = 0.25, pause_per_commit_time = 10;

struct pipeline {
    struct turns reading, applying, writing;
    const struct job *job;
    const struct lists *lists;
    atomic_uint_fast64_t next_ticket;
    _Atomic double pause_seconds;

    /* Each group belongs to the thread whose turn it is. */
    struct reader reader;
    bool is_paused;

    uint64_t line_number;
    struct buffer header;
    bool has_keys;
    double next_checkpoint_at;

    struct totals totals;
    struct progress_bar progress;
};

/* What a batch's turn at the set decided for its turn at the output. */
struct verdict {
    uint64_t first_line;
    bool prints_header, prints_mark, is_checkpoint;
};

static bool take_batch(struct pipeline *pipeline, struct batch *batch, uint64_t *ticket) {
    release_window(&batch->window); /* not in the turn, as unmapping takes a while */
    *ticket = pipeline->next_ticket++;
    await_turn(&pipeline->reading, *ticket);
    bool wants_pause = pipeline->job->checkpoint && !pipeline->is_paused;
    bool has_batch =
        read_batch(&pipeline->reader, batch, wants_pause ? pipeline->pause_seconds : 0);
    pipeline->is_paused = batch->is_pause;
    pass_turn(&pipeline->reading);
    return has_batch;
}

/* Says whether this is the first header. A later one that differs may mean other columns. */
static bool accept_header(struct pipeline *pipeline, struct batch *batch) {
    struct buffer *first = &pipeline->header;
    const char *header = batch->header.data;
    size_t size =
        batch->header.size - (batch->header.size && header[batch->header.size - 1] == '\r');
    if (!first->bytes) {
        reserve(first, size);
        memcpy(first->bytes, header, first->size = size);
        return true;
    }
    if (size != first->size || memcmp(header, first->bytes, size) != 0)
        fail_batch(batch, header, "the header %s differs from the first file's, %s",
                   quoted_phrase(header, size).text, quoted_phrase(first->bytes, first->size).text);
    return false;
}

void hand_over(void *context) {
    struct batch *batch = context;
    if (batch->turn_to_pass)
        pass_turn(batch->turn_to_pass);
    batch->turn_to_pass = NULL;
}

static struct verdict apply(struct pipeline *pipeline, struct batch *batch) {
    const struct job *job = pipeline->job;
    struct verdict verdict = {.first_line = batch->starts_list ? 1 : pipeline->line_number};
    pipeline->line_number = verdict.first_line + batch->line_ends;
    verdict.prints_header = batch->header.data && accept_header(pipeline, batch);
    /* A byte-order mark further down would become part of a key for the next reader. */
    verdict.prints_mark = batch->starts_with_mark && !pipeline->has_keys &&
                          job->printing == PRINT_SELECTED && !pipeline->lists->format.separator &&
                          (verdict.prints_header || !batch->header.data);
    pipeline->has_keys |= batch->count > 0;
    verdict.is_checkpoint =
        job->checkpoint && (batch->is_pause || seconds_now() >= pipeline->next_checkpoint_at);
    /* Until a checkpoint is done, no later key may enter the set. */
    batch->turn_to_pass =
        verdict.is_checkpoint || batch->failure.exit_status ? NULL : &pipeline->applying;

    if (job->apply && batch->count)
        job->apply(job->context, batch);
    if (job->stops_when_selected && batch->count &&
        memchr(batch->answers, job->selected_answer, batch->count)) {
        batch->is_last = true;
        batch->failure.exit_status = 0;
    }
    return verdict;
}

static void gather(const struct pipeline *pipeline, struct batch *batch, struct verdict verdict) {
    const struct job *job = pipeline->job;
    char terminator = pipeline->lists->format.terminator;
    bool prints_first_line =
        verdict.prints_header || (batch->count && batch->lines[0].data == batch->text &&
                                  batch->answers[0] == job->selected_answer);
    batch->output.size = 0;
    if (verdict.prints_mark && prints_first_line)
        gather_line(batch, (bitsift_key){"\xef\xbb", 2}, '\xbf');
    if (verdict.prints_header && job->printing != PRINT_NOTHING)
        gather_line(batch, batch->header, terminator);
    if (job->printing == PRINT_SELECTED)
        gather_lines(batch, job->selected_answer, terminator);
    if (job->printing == PRINT_ANSWERS)
        gather_answers(batch, terminator);
}

static void report_failure(const struct pipeline *pipeline, const struct batch *batch,
                           uint64_t first_line) {
    const struct failure *failure = &batch->failure;
    if (!failure->at) {
        say("%s", failure->message);
    } else if (pipeline->lists->text) {
        say("%s: %s", batch->list_name, failure->message);
    } else {
        uint64_t line = first_line + count_byte(batch->text, (size_t)(failure->at - batch->text),
                                                pipeline->lists->format.terminator);
        say("%s: line %llu: %s", batch->list_name, (unsigned long long)line, failure->message);
    }
}

static void checkpoint(struct pipeline *pipeline) {
    const struct job *job = pipeline->job;
    double started_at = seconds_now();
    job->checkpoint(job->context);
    double now = seconds_now();
    pipeline->next_checkpoint_at = now + job->checkpoint_seconds;
    pipeline->pause_seconds =
        fmax(least_pause_seconds,
             fmin((now - started_at) * pause_per_commit_time, job->checkpoint_seconds));
}

/* Says whether the run goes on. */
static bool process(struct pipeline *pipeline, struct batch *batch, uint64_t ticket) {
    const struct job *job = pipeline->job;
    /* A key that was typed is never a blank line to pass over. */
    struct skipping skipping = pipeline->lists->text ? (struct skipping){0} : job->skipping;
    find_records(batch, &pipeline->lists->format, skipping);
    if (job->prepare && batch->count)
        job->prepare(job->context, batch);
    if (skipping.reads_senders)
        skip_unlisted_comments(batch);

    if (!await_turn(&pipeline->applying, ticket))
        return false;
    struct verdict verdict = apply(pipeline, batch);
    bool ends_run = batch->is_last || batch->failure.exit_status;
    if (ends_run)
        cancel_turns(&pipeline->applying);
    else
        hand_over(batch);
    gather(pipeline, batch, verdict);
    uint64_t selected =
        count_byte((char *)batch->answers, batch->count, (char)job->selected_answer);

    await_turn(&pipeline->writing, ticket);
    write_output(batch->output.bytes, batch->output.size);
    pipeline->totals.keys += batch->count;
    pipeline->totals.selected += selected;
    update_progress(&pipeline->progress, batch->bytes_read, pipeline->totals.keys);
    if ((pipeline->totals.exit_status = batch->failure.exit_status))
        report_failure(pipeline, batch, verdict.first_line);
    if (ends_run) {
        stop_reading();
    } else if (verdict.is_checkpoint) {
        checkpoint(pipeline);
        pass_turn(&pipeline->applying);
    }
    pass_turn(&pipeline->writing);
    return !ends_run;
}

static void *work(void *pipeline) {
    struct batch batch = {0};
    uint64_t ticket;
    while (take_batch(pipeline, &batch, &ticket) && process(pipeline, &batch, ticket))
        continue;
    free_batch(&batch);
    return NULL;
}

struct totals run_pipeline(const struct job *job, const struct lists *lists) {
    struct pipeline pipeline = {.job = job,
                                .lists = lists,
                                .reading = TURNS_INIT,
                                .applying = TURNS_INIT,
                                .writing = TURNS_INIT,
                                .pause_seconds = least_pause_seconds,
                                .next_checkpoint_at = seconds_now() + job->checkpoint_seconds,
                                .progress =
                                    start_progress(lists->bytes, job->printing >= PRINT_SELECTED)};
    open_reader(&pipeline.reader, lists, job->threads);
    /* Fewer threads than asked for are only slower. */
    pthread_t *helpers = resize(NULL, job->threads * sizeof *helpers);
    unsigned started = 0, wanted = lists->text ? 0 : job->threads - 1;
    while (started < wanted && pthread_create(&helpers[started], NULL, work, &pipeline) == 0)
        started++;
    work(&pipeline);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    free(helpers);
    free(pipeline.header.bytes);
    close_reader(&pipeline.reader);
    show_progress(NULL);
    pipeline.totals.seconds = seconds_now() - pipeline.progress.started_at;
    return pipeline.totals;
}
