/* The reader stands between a source, which gives bytes cut anywhere, and the threads, each of
 * which needs whole records. It reads some bytes, asks the record format where the last whole
 * record ends, and gives out the text up to there as a chunk. The rest begins the next chunk. Only
 * one thread can read at a time, so the reader does as little else as it can.
 *
 * The middle of a regular file is not copied at all: the source lends it from a mapping. The start
 * and the end of a list need more care, and are always read. At the start the reader cuts off a
 * byte-order mark, and refuses input that would be misread in silence, such as UTF-16. At the end
 * it supplies a missing terminator.
 *
 * Each list has a syntax of its own, since its name and its first line can decide its format, and
 * its header the places of its columns. Every chunk carries a copy. */
#include "input/reader.h"

#include <stdio.h>
#include <stdlib.h>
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
    MAX_RECORD_BYTES = 64 << 20,
    INSPECTED_BYTES = 4096,
};

struct chunk_sizes chunk_sizes_for(unsigned threads) {
    /* Whether a list is refused can depend on its first chunk, and must not depend on -j. */
    return (struct chunk_sizes){.first = LONE_CHUNK_BYTES,
                                .usual = threads > 1 ? SHARED_CHUNK_BYTES : LONE_CHUNK_BYTES,
                                .dense = DENSE_CHUNK_BYTES};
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

/* ---- The start of a list ---- */

static bool takes_bytes_as_they_are(const struct reader *reader) {
    return reader->syntax.is_raw || are_typed(reader->lists);
}

static bool expects_text_lines(const struct reader *reader) {
    return !takes_bytes_as_they_are(reader) && reader->syntax.terminator == '\n';
}

/* Searches what the last read gave, from `fresh` on, as far as it lies near the list's start. */
static bool finds_early_nul(struct reader *reader, const struct buffer *text, size_t fresh) {
    size_t size = text->size - fresh;
    if (size > INSPECTED_BYTES - reader->inspected)
        size = INSPECTED_BYTES - reader->inspected;
    reader->inspected += size;
    return expects_text_lines(reader) && memchr(text->bytes + fresh, '\0', size);
}

/* For text that has no whole record yet. Lines that end in CR alone would pass as one long key. A
 * CR in the last byte proves nothing, as its LF may be still to come. */
static bool ends_lines_with_cr(const struct reader *reader, const struct buffer *text) {
    return !reader->has_begun && expects_text_lines(reader) && text->size > 1 &&
           memchr(text->bytes, '\r', text->size - 1);
}

/* Says whether there was a mark to cut. */
static bool cut_byte_order_mark(struct reader *reader, struct buffer *text) {
    if (reader->has_begun || reader->has_mark || takes_bytes_as_they_are(reader))
        return false;
    if (text->size < BYTE_ORDER_MARK_SIZE ||
        memcmp(text->bytes, BYTE_ORDER_MARK, BYTE_ORDER_MARK_SIZE) != 0)
        return false;
    reader->has_mark = true;
    text->size -= BYTE_ORDER_MARK_SIZE;
    memmove(text->bytes, text->bytes + BYTE_ORDER_MARK_SIZE, text->size);
    return true;
}

/* ---- Chunks that are read ---- */

/* The length of the whole records at the start of the text, or 0 if more must be read. */
static size_t measure_whole(struct reader *reader, const struct buffer *text,
                            struct search *search) {
    struct syntax *syntax = &reader->syntax;
    size_t whole = syntax->format->measure_records(syntax, text->bytes, text->size, search);
    if (whole && syntax->is_format_open) {
        choose_format_by_text(syntax, (struct text){text->bytes, text->bytes + whole, NULL});
        *search = (struct search){0};
        whole = syntax->format->measure_records(syntax, text->bytes, text->size, search);
    }
    if (whole || !syntax->format->measure_part_of_line)
        return whole;
    bool is_in_header = syntax->has_header && !reader->has_begun;
    if (is_in_header || text->size < chunk_size(reader))
        return 0;
    /* If the text was already this long at the last call, that call searched it in vain. */
    size_t from = search->fresh >= reader->sizes.usual ? search->fresh : 0;
    whole = syntax->format->measure_part_of_line(syntax, text->bytes, text->size, from);
    if (whole && ends_lines_with_cr(reader, text))
        return 0;
    return whole;
}

/* For a record that is still open at the end of the list, or at the limit on its length. */
static enum read_result fail_unended(const struct reader *reader, struct chunk *chunk) {
    const struct syntax *syntax = &reader->syntax;
    const struct buffer *text = &chunk->buffer;
    const char *message = "the line is longer than the limit of 64 MiB";
    if (memchr(text->bytes, syntax->terminator, text->size))
        message = syntax->format->unended_message;
    else if (ends_lines_with_cr(reader, text))
        message = "lines end in CR alone; convert them (tr '\\r' '\\n'), or use --raw to take the "
                  "whole as one key";
    fail_at(&chunk->failure, text->bytes, "%s", message);
    return READ_FAILURE;
}

static enum read_result fail_as_binary(const struct reader *reader, struct chunk *chunk) {
    fail_at(&chunk->failure, NULL,
            "%s: holds a NUL byte, so it is not a text list. If it is UTF-16, convert it (iconv -f "
            "UTF-16 -t UTF-8); if it is an archive, a spreadsheet or Parquet, take the list out of "
            "it; use -z for NUL-ended records, or --raw to take the bytes as they are",
            reader->source->name);
    return READ_FAILURE;
}

/* Moves what follows the first `whole` bytes out of the text, for the next chunk. */
static void keep_partial(struct reader *reader, struct buffer *text, size_t whole) {
    append(&reader->partial, text->bytes + whole, text->size - whole);
    text->size = whole;
}

/* A list's last record need not have a terminator. */
static enum read_result finish_last_record(struct reader *reader, struct chunk *chunk) {
    struct buffer *text = &chunk->buffer;
    if (text->size == 0)
        return READ_END;
    if (ends_lines_with_cr(reader, text))
        return fail_unended(reader, chunk);
    append(text, &reader->syntax.terminator, 1);
    struct search search = {0};
    if (measure_whole(reader, text, &search) != text->size)
        return fail_unended(reader, chunk);
    return READ_END;
}

/* For text without a whole record. The CR of a Windows line end does not count toward the limit. */
static size_t most_unended_bytes(const struct buffer *text) {
    bool has_cr = text->size > MAX_RECORD_BYTES && text->bytes[MAX_RECORD_BYTES] == '\r';
    return has_cr ? MAX_RECORD_BYTES + 1 : MAX_RECORD_BYTES;
}

static enum read_result read_more(struct reader *reader, struct chunk *chunk,
                                  double pause_seconds) {
    /* Even a long record is read a chunk's size at a time, so that few short lines come in with its
     * end. No read goes past the longest record and its terminator. */
    size_t room = most_unended_bytes(&chunk->buffer) + 1 - chunk->buffer.size;
    struct read_request request = {.into = &chunk->buffer,
                                   .size = room < chunk_size(reader) ? room : chunk_size(reader),
                                   .pause_seconds = pause_seconds,
                                   .stop = reader->stop,
                                   .failure = &chunk->failure};
    return reader->source->functions->read(reader->source, &request);
}

/* Reads into the chunk's buffer until that holds a whole record. */
static enum read_result read_records(struct reader *reader, struct chunk *chunk,
                                     double pause_seconds) {
    struct buffer *text = &chunk->buffer;
    append(text, reader->partial.bytes, reader->partial.size);
    reader->partial.size = 0;
    struct search search = {0};
    for (;;) {
        search.fresh = text->size;
        enum read_result result = read_more(reader, chunk, pause_seconds);
        if (result == READ_END)
            return finish_last_record(reader, chunk);
        if (result == READ_PAUSE)
            keep_partial(reader, text, 0);
        if (result != READ_BYTES)
            return result;

        if (finds_early_nul(reader, text, search.fresh))
            return fail_as_binary(reader, chunk);
        if (cut_byte_order_mark(reader, text))
            search.fresh = 0;
        size_t whole = measure_whole(reader, text, &search);
        if (whole) {
            keep_partial(reader, text, whole);
            return READ_BYTES;
        }
        if (text->size > most_unended_bytes(text))
            return fail_unended(reader, chunk);
    }
}

/* ---- Chunks that are lent ---- */

static size_t measure_loan(const void *context, const char *bytes, size_t size) {
    const struct syntax *syntax = context;
    return syntax->format->measure_records(syntax, bytes, size, &(struct search){0});
}

/* False where the chunk has to be read, as near a file's ends or at a very long line. */
static bool borrow_records(struct reader *reader, struct chunk *chunk) {
    const struct syntax *syntax = &reader->syntax;
    struct source *source = reader->source;
    bool is_past_start = reader->has_begun && reader->inspected == INSPECTED_BYTES;
    if (!source->functions->lend || !syntax->format->may_be_mapped || !is_past_start ||
        reader->stop->is_requested)
        return false;
    struct loan loan;
    struct loan_request request = {.unused = reader->partial.size,
                                   .size = chunk_size(reader),
                                   .wants_whole_mapping = reader->lists->maps_whole_files,
                                   .measure = measure_loan,
                                   .context = syntax};
    if (!source->functions->lend(source, &request, &loan))
        return false;
    reader->partial.size = 0;
    chunk->text.start = loan.bytes;
    chunk->text.end = loan.bytes + loan.size;
    chunk->mapping = loan.mapping;
    return true;
}

/* ---- From list to list ---- */

void open_reader(struct reader *reader, const struct lists *lists, struct chunk_sizes sizes,
                 unsigned threads, struct stop *stop) {
    *reader = (struct reader){
        .lists = lists, .sizes = sizes, .stop = stop, .ahead = start_ahead(lists, threads)};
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
    reader->is_settled = false;
    reader->has_begun = false;
    reader->has_mark = false;
    reader->is_dense = false;
    reader->inspected = 0;
}

void close_reader(struct reader *reader) {
    if (reader->source)
        close_list(reader);
    end_ahead(reader->ahead);
    free(reader->partial.bytes);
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
    chunk->follows_mark = chunk->starts_list && reader->has_mark;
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
        snprintf(remark.text, sizeof remark.text, "%.900s: line %llu: %s", text.list_name,
                 (unsigned long long)line, failure->message);
    }
    return remark;
}

void release_chunk(struct chunk *chunk) {
    release_mapping(&chunk->mapping);
}

void free_chunk(struct chunk *chunk) {
    release_chunk(chunk);
    free(chunk->buffer.bytes);
}
