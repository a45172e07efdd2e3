/* The reader stands between a source, which gives bytes cut anywhere, and the threads, each of
 * which needs whole records. It reads some bytes, asks the record format where the last whole
 * record ends, and gives out the text up to there as a chunk. The rest begins the next chunk. Only
 * one thread can read at a time, so the reader does as little else as it can.
 *
 * So in the middle of a regular file it reads only where to cut, and leaves the rest of the chunk
 * to the thread that takes it. A mapped file is not copied at all. The start and the end of a list
 * need more care, and are always read at once. The start shows its encoding and its line ends. At
 * the end the reader supplies a missing terminator.
 *
 * Each list has a syntax of its own, which its name and its start decide. For a table the reader
 * first gathers a sample of a fixed size, so that the decision does not depend on how the bytes
 * arrive. Every chunk carries a copy of the syntax. */
#include "input/reader.h"

#include "common/clock.h"
#include "common/memory.h"
#include "records/dialect.h"
#include "records/lines.h"
#include "records/start.h"

#include <stdio.h>
#include <string.h>

enum {
    /* Small chunks stay in a core's cache, and bound what a crash can lose with a server. Several
     * threads need larger ones, or they lose a tenth of their time in waiting for each other. */
    LONE_CHUNK_BYTES = 128 << 10,
    SHARED_CHUNK_BYTES = 512 << 10,
    /* A record takes 33 bytes in a batch however short it is, so a large chunk of empty lines would
     * take much memory. The last bytes of each chunk are the sample for the next. */
    DENSE_CHUNK_BYTES = 32 << 10,
    DENSITY_SAMPLE_BYTES = 64,
    TABLE_SAMPLE_BYTES = 64 << 10,
    MAX_RECORD_BYTES = 64 << 20,
};

/* How long a pipe is given to fill a sample. If that much would be refused, it gets longer. */
static const double sample_seconds = 0.25, doubtful_sample_seconds = 5;

struct chunk_sizes chunk_sizes_for(unsigned threads) {
    /* Whether a list is refused can depend on its first chunk, and must not depend on -j. */
    return (struct chunk_sizes){.first = LONE_CHUNK_BYTES,
                                .usual = threads > 1 ? SHARED_CHUNK_BYTES : LONE_CHUNK_BYTES,
                                .dense = DENSE_CHUNK_BYTES,
                                .sample = TABLE_SAMPLE_BYTES};
}

static size_t chunk_size(const struct reader *reader) {
    if (reader->is_dense)
        return reader->sizes.dense;
    return reader->has_begun ? reader->sizes.usual : reader->sizes.first;
}

static bool ends_densely(struct text text, char terminator) {
    if (size_of_text(text) < DENSITY_SAMPLE_BYTES)
        return false;
    uint64_t lines = count_byte(text.end - DENSITY_SAMPLE_BYTES, DENSITY_SAMPLE_BYTES, terminator);
    return lines > DENSITY_SAMPLE_BYTES / 2;
}

/* ---- Reading ---- */

/* For text without a whole record. The CR of a Windows line end does not count toward the limit. */
static size_t most_unended_bytes(const struct buffer *text) {
    bool has_cr = text->size > MAX_RECORD_BYTES && text->bytes[MAX_RECORD_BYTES] == '\r';
    return has_cr ? MAX_RECORD_BYTES + 1 : MAX_RECORD_BYTES;
}

/* A list's last record need not have a terminator, so it gets one here. */
static enum read_result read_more(struct reader *reader, struct chunk *chunk,
                                  double pause_seconds) {
    struct buffer *text = &chunk->buffer;
    if (reader->is_exhausted)
        return READ_END;
    /* Even a long record is read a chunk's size at a time, so that few short lines come in with its
     * end. No read goes past the longest record and its terminator. */
    size_t room = most_unended_bytes(text) + 1 - smaller(text->size, most_unended_bytes(text));
    struct read_request request = {.into = text,
                                   .size = smaller(room, chunk_size(reader)),
                                   .pause_seconds = pause_seconds,
                                   .stop = reader->stop,
                                   .failure = &chunk->failure};
    enum read_result result =
        read_tidily(&reader->tidying, &reader->syntax, &reader->source, &request);
    reader->is_exhausted = result == READ_END;
    if (reader->is_exhausted && text->size &&
        text->bytes[text->size - 1] != reader->syntax.terminator)
        append(text, &reader->syntax.terminator, 1);
    return result;
}

/* ---- Samples ---- */

/* The whole lines within a sample's size, or else the first line, or else nothing. */
static struct text sample_at(const struct reader *reader, const struct buffer *text, size_t from) {
    const char *start = text->bytes + from, terminator = reader->syntax.terminator;
    const char *last = memrchr(start, terminator, smaller(text->size - from, reader->sizes.sample));
    last = last ? last : memchr(start, terminator, text->size - from);
    return (struct text){start, last ? last + 1 : start, reader->source->name};
}

/* False after a failure. */
static bool gather_sample(struct reader *reader, struct chunk *chunk, size_t from, double seconds) {
    double deadline = seconds_now() + seconds;
    enum read_result result = READ_BYTES;
    while (result == READ_BYTES && chunk->buffer.size - from < reader->sizes.sample) {
        double left = reader->source->is_live ? deadline - seconds_now() : seconds;
        result = left > 0 ? read_more(reader, chunk, left) : READ_PAUSE;
    }
    return result != READ_FAILURE;
}

/* Excel saves its "Unicode Text" as UTF-16 with tabs, and names it *.txt. */
static bool is_unicode_text(const struct reader *reader, struct text text) {
    return reader->tidying.is_utf16 && !reader->syntax.framing_by_name &&
           memchr(text.start, '\t', (size_t)(find_line_end(&reader->syntax, text) - text.start));
}

static bool settle_start_of_list(struct reader *reader, struct chunk *chunk) {
    if (is_unicode_text(reader, sample_at(reader, &chunk->buffer, 0)))
        reader->syntax.framing_by_name = FRAMING_TSV;
    const struct syntax unsettled = reader->syntax;
    bool needs_sample =
        may_be_table(&unsettled, &reader->history, sample_at(reader, &chunk->buffer, 0));
    for (int attempt = 0; attempt <= needs_sample; attempt++) {
        reset_failure(&chunk->failure);
        reader->syntax = unsettled;
        if (needs_sample &&
            !gather_sample(reader, chunk, 0, attempt ? doubtful_sample_seconds : sample_seconds))
            return false;
        settle_start(&reader->syntax, &reader->history, sample_at(reader, &chunk->buffer, 0),
                     &chunk->failure);
        reader->is_start_settled = !has_failed(&chunk->failure);
        if (reader->is_start_settled)
            break;
    }
    return reader->is_start_settled;
}

/* Settles what the text calls for, once it has a whole line. False after a failure. */
static bool settle_by_sample(struct reader *reader, struct chunk *chunk, struct search *search) {
    const struct buffer *text = &chunk->buffer;
    struct syntax *syntax = &reader->syntax;
    if (reader->is_start_settled && !syntax->table.is_quoting_open)
        return true;
    size_t lines = measure_lines(syntax, text->bytes, text->size, search);
    if (lines && !reader->is_start_settled) {
        *search = (struct search){0};
        return settle_start_of_list(reader, chunk) && settle_by_sample(reader, chunk, search);
    }
    const char *row =
        find_row_with_quote(syntax, (struct text){text->bytes, text->bytes + lines, NULL});
    if (!row)
        return true;
    size_t from = (size_t)(row - text->bytes);
    *search = (struct search){0};
    if (gather_sample(reader, chunk, from, sample_seconds))
        settle_quoting(syntax, sample_at(reader, text, from), &chunk->failure);
    return !has_failed(&chunk->failure);
}

/* ---- Chunks that are read ---- */

/* The length of the whole records at the start of the text, or 0 if more must be read. */
static size_t measure_whole(struct reader *reader, const struct buffer *text,
                            struct search *search) {
    struct syntax *syntax = &reader->syntax;
    size_t whole = syntax->format->measure_records(syntax, text->bytes, text->size, search);
    if (whole || !syntax->format->measure_part_of_line)
        return whole;
    bool is_in_header = syntax->has_header && !reader->has_begun;
    if (is_in_header || text->size < chunk_size(reader))
        return 0;
    /* If the text was already this long at the last call, that call searched it in vain. */
    size_t from = search->fresh >= reader->sizes.usual ? search->fresh : 0;
    return syntax->format->measure_part_of_line(syntax, text->bytes, text->size, from);
}

/* For a record that is still open at the end of the list, or at the limit on its length. */
static enum read_result fail_unended(const struct reader *reader, struct chunk *chunk) {
    const struct buffer *text = &chunk->buffer;
    bool has_lines = memchr(text->bytes, reader->syntax.terminator, text->size);
    fail_at(&chunk->failure, text->bytes, "%s",
            has_lines ? reader->syntax.format->unended_message
                      : "the line is longer than the limit of 64 MiB");
    return READ_FAILURE;
}

/* Moves what follows the first `whole` bytes out of the text, for the next chunk. */
static void keep_partial(struct reader *reader, struct buffer *text, size_t whole) {
    append(&reader->partial, text->bytes + whole, text->size - whole);
    text->size = whole;
}

/* Reads into the chunk's buffer until that holds a whole record. */
static enum read_result read_records(struct reader *reader, struct chunk *chunk,
                                     double pause_seconds) {
    struct buffer *text = &chunk->buffer;
    append(text, reader->partial.bytes, reader->partial.size);
    reader->partial.size = 0;
    struct search search = {0};
    for (;;) {
        search.fresh = reader->tidying.are_line_ends_known ? text->size : 0;
        enum read_result result = read_more(reader, chunk, pause_seconds);
        if (result == READ_PAUSE)
            keep_partial(reader, text, 0);
        if (result != READ_BYTES && (result != READ_END || text->size == 0))
            return result;
        if (!reader->tidying.are_line_ends_known)
            continue;
        if (!settle_by_sample(reader, chunk, &search))
            return READ_FAILURE;
        size_t whole = measure_whole(reader, text, &search);
        if (whole) {
            keep_partial(reader, text, whole);
            return reader->is_exhausted && reader->partial.size == 0 ? READ_END : READ_BYTES;
        }
        if (reader->is_exhausted || text->size > most_unended_bytes(text))
            return fail_unended(reader, chunk);
    }
}

/* ---- Chunks that are lent ---- */

static size_t measure_loan(const void *context, const char *bytes, size_t size) {
    const struct syntax *syntax = context;
    if (syntax->table.is_quoting_open && memchr(bytes, '"', size))
        return 0;
    return syntax->format->measure_records(syntax, bytes, size, &(struct search){0});
}

static bool is_cut_by_its_end(const struct reader *reader) {
    return reader->is_settled && !reader->syntax.table.is_quoting_open &&
           reader->syntax.format->measure_records == measure_lines;
}

/* False where the chunk has to be read at once, as near a file's ends or at a very long line. */
static bool borrow_records(struct reader *reader, struct chunk *chunk) {
    const struct syntax *syntax = &reader->syntax;
    struct source *source = reader->source;
    bool is_past_start = reader->has_begun && is_tidy(&reader->tidying) && !reader->is_exhausted;
    if (!source->functions->lend || !syntax->format->may_be_mapped || !is_past_start ||
        is_stopped(reader->stop))
        return false;
    struct loan loan;
    struct loan_request request = {.unused = reader->partial.size,
                                   .size = chunk_size(reader),
                                   .least_mapped_bytes = reader->lists->least_mapped_bytes,
                                   .into = is_cut_by_its_end(reader) ? &chunk->buffer : NULL,
                                   .measure = measure_loan,
                                   .context = syntax};
    if (!source->functions->lend(source, &request, &loan))
        return false;
    reader->partial.size = 0;
    chunk->text.start = loan.bytes;
    chunk->text.end = loan.bytes + loan.size;
    chunk->mapping = loan.mapping;
    chunk->read = loan.read;
    if (loan.mapping)
        note_mapped_list(&reader->mapped_lists, loan.mapping, source->name);
    return true;
}

/* ---- From list to list ---- */

void open_reader(struct reader *reader, const struct lists *lists, struct chunk_sizes sizes,
                 unsigned threads, struct stop *stop) {
    *reader = (struct reader){
        .lists = lists, .sizes = sizes, .stop = stop, .ahead = start_ahead(lists, threads)};
    if (lists->syntax.history)
        reader->history = *lists->syntax.history;
    reserve(&reader->partial, 0);
}

static void open_next_list(struct reader *reader, struct failure *failure) {
    size_t index = reader->next_list++;
    reader->syntax = syntax_of_list(reader->lists, index);
    reader->source = open_list_ahead(reader->ahead, index);
    if (!reader->source)
        reader->source = open_list(reader->lists, index, failure);
}

static void close_list(struct reader *reader) {
    reader->bytes_of_closed_lists += reader->source->bytes_read;
    reader->source->functions->close(reader->source);
    reader->source = NULL;
    reader->tidying = (struct tidying){0};
    reader->is_start_settled = false;
    reader->is_settled = false;
    reader->has_begun = false;
    reader->is_exhausted = false;
    reader->is_dense = false;
}

void close_reader(struct reader *reader) {
    if (reader->source)
        close_list(reader);
    end_ahead(reader->ahead);
    forget_mapped_lists(&reader->mapped_lists);
    release(reader->partial.bytes);
}

static enum read_result fill_chunk(struct reader *reader, struct chunk *chunk,
                                   double pause_seconds) {
    enum read_result result = READ_BYTES;
    if (!borrow_records(reader, chunk)) {
        result = read_records(reader, chunk, pause_seconds);
        chunk->text.start = chunk->buffer.bytes;
        chunk->text.end = chunk->buffer.bytes + chunk->buffer.size;
    }
    chunk->text.list_name = reader->source->name;
    if (!reader->is_settled && result != READ_FAILURE && result != READ_STOP &&
        size_of_text(chunk->text) > 0) {
        reader->is_settled = settle_syntax(&reader->syntax, chunk->text, &chunk->failure);
        if (has_failed(&chunk->failure))
            result = READ_FAILURE;
    }
    chunk->starts_list = !reader->has_begun && size_of_text(chunk->text) > 0;
    chunk->follows_mark = chunk->starts_list && reader->tidying.has_mark;
    chunk->is_live = reader->source->is_live;
    chunk->is_pause = result == READ_PAUSE;
    chunk->bytes_read += reader->source->bytes_read;

    reader->has_begun |= chunk->starts_list;
    reader->is_dense = ends_densely(chunk->text, reader->syntax.terminator);
    return result;
}

static void empty_chunk(struct chunk *chunk) {
    reserve(&chunk->buffer, 0);
    chunk->buffer.size = 0;
    chunk->mapping = NULL;
    chunk->text = (struct text){.start = chunk->buffer.bytes, .end = chunk->buffer.bytes};
    chunk->starts_list = false;
    chunk->follows_mark = false;
    chunk->is_pause = false;
    reset_failure(&chunk->failure);
}

bool read_chunk(struct reader *reader, struct chunk *chunk, double pause_seconds) {
    bool has_read_all = !reader->source && reader->next_list == reader->lists->count;
    if (reader->has_ended || has_read_all)
        return false;
    empty_chunk(chunk);
    chunk->bytes_read = reader->bytes_of_closed_lists;
    if (!reader->source)
        open_next_list(reader, &chunk->failure);
    enum read_result result = READ_FAILURE;
    if (reader->source)
        result = fill_chunk(reader, chunk, pause_seconds);
    chunk->syntax = reader->syntax;
    chunk->list = reader->next_list - 1;
    chunk->ends_list = result == READ_END;
    if (chunk->ends_list)
        close_list(reader);
    reader->has_ended = result == READ_STOP || result == READ_FAILURE;
    return result != READ_STOP;
}

void complete_chunk(struct chunk *chunk) {
    complete_read(&chunk->read, chunk->buffer.bytes, chunk->text.list_name, &chunk->failure);
}

struct remark describe_failure(const struct failure *failure, const struct chunk *chunk,
                               uint64_t first_line) {
    struct remark remark;
    struct text text = chunk->text;
    if (!failure->at) {
        snprintf(remark.text, sizeof remark.text, "%s", failure->message);
    } else if (chunk->syntax.is_typed) {
        snprintf(remark.text, sizeof remark.text, "%s: %s", text.list_name, failure->message);
    } else {
        uint64_t line = first_line + count_byte(text.start, (size_t)(failure->at - text.start),
                                                chunk->syntax.terminator);
        snprintf(remark.text, sizeof remark.text, "%.900s: %s %llu: %s", text.list_name,
                 chunk->syntax.is_parquet ? "row" : "line", (unsigned long long)line,
                 failure->message);
    }
    return remark;
}

void free_chunk(struct chunk *chunk) {
    release(chunk->buffer.bytes);
}
