#include "reader.h"

#include "csv.h"
#include "records.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Small batches stay in a core's cache, and bound what a crash can lose with a server. Threads
     * need larger ones, or they lose a tenth in waiting for each other. */
    LONE_BATCH_BYTES = 128 << 10,
    SHARED_BATCH_BYTES = 512 << 10,
    /* A line takes 33 bytes in a batch however short it is, so a run of empty ones goes in small
     * batches. The end of each batch is the sample for the next. */
    DENSE_BATCH_BYTES = 32 << 10,
    SAMPLE_BYTES = 64,
    PIPE_BYTES = 1 << 20,
    MAX_LINE_BYTES = 64 << 20,
    SNIFFED_BYTES = 4096,
};

static atomic_bool is_stopped;
static atomic_int wake_up[2] = {-1, -1}; /* a pipe that ends a wait for input */

void stop_reading(void) {
    int cause = errno;
    is_stopped = true;
    ssize_t ignored = write(wake_up[1], "", 1); /* it fails only if nobody can be waiting */
    (void)ignored;
    errno = cause;
}

void open_reader(struct reader *reader, const struct lists *lists, unsigned threads) {
    int ends[2];
    if (wake_up[0] < 0) {
        if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) < 0)
            die("cannot make a pipe: %s", strerror(errno));
        wake_up[0] = ends[0];
        wake_up[1] = ends[1];
    }
    *reader = (struct reader){.lists = lists, .fd = -1, .is_shared = threads > 1};
    reserve(&reader->partial, 0);
}

static void close_list(struct reader *reader) {
    if (reader->gunzip)
        close_gunzip(reader->gunzip);
    release_window(&reader->window);
    if (reader->fd >= 0)
        close(reader->fd);
    reader->gunzip = NULL;
    reader->fd = -1;
}

void close_reader(struct reader *reader) {
    close_list(reader);
    free(reader->partial.bytes);
}

static bool open_list(struct reader *reader, const char *path) {
    struct stat status;
    reader->name = list_name(path);
    reader->has_begun = reader->has_mark = reader->is_dense = false;
    reader->offset = 0;
    /* O_NONBLOCK moves the wait for a FIFO's writer into poll, where a stop can end it. */
    reader->fd = is_standard_stream(path) ? dup(STDIN_FILENO)
                                          : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (reader->fd < 0 || fstat(reader->fd, &status) < 0)
        return false;
    reader->is_live = !S_ISREG(status.st_mode);
#ifdef F_SETPIPE_SZ
    if (S_ISFIFO(status.st_mode))
        fcntl(reader->fd, F_SETPIPE_SZ, PIPE_BYTES); /* fewer wake-ups, if the system allows it */
#endif
    reader->gunzip = is_gzip_name(path) ? open_gunzip() : NULL;
    return true;
}

/* A list's first batch decides what kind of list it is, which must not depend on the threads. */
static size_t batch_bytes(const struct reader *reader) {
    if (reader->is_dense)
        return DENSE_BATCH_BYTES;
    return reader->is_shared && reader->has_begun ? SHARED_BATCH_BYTES : LONE_BATCH_BYTES;
}

enum progress { GOT_BYTES, GOT_END, GOT_PAUSE, GOT_STOP, GOT_FAILURE };

static enum progress read_bytes(struct reader *reader, struct batch *batch, struct buffer *into,
                                size_t wanted, double pause_seconds) {
    reserve(into, into->size + wanted);
    while (!is_stopped) {
        struct pollfd waits[] = {{reader->fd, POLLIN, 0}, {wake_up[0], POLLIN, 0}};
        if (reader->is_live &&
            poll(waits, 2, pause_seconds > 0 ? (int)(pause_seconds * 1000) : -1) == 0)
            return GOT_PAUSE;
        if (reader->is_live && !waits[0].revents)
            continue;
        ssize_t got = read(reader->fd, into->bytes + into->size, wanted);
        if (got >= 0) {
            into->size += (size_t)got;
            reader->bytes_read += (size_t)got;
            return got ? GOT_BYTES : GOT_END;
        }
        if (errno != EINTR && errno != EAGAIN) {
            fail_batch(batch, NULL, "%s: %s", reader->name, strerror(errno));
            return GOT_FAILURE;
        }
    }
    return GOT_STOP;
}

static enum progress read_gzip(struct reader *reader, struct batch *batch, size_t wanted,
                               double pause_seconds) {
    struct gunzip *gunzip = reader->gunzip;
    size_t before = batch->input.size;
    reserve(&batch->input, before + wanted);
    while (unpack(gunzip, &batch->input, wanted)) {
        if (batch->input.size > before)
            return GOT_BYTES;
        gunzip->packed.size = 0;
        enum progress progress =
            read_bytes(reader, batch, &gunzip->packed, batch_bytes(reader), pause_seconds);
        if (progress == GOT_END && gunzip->is_in_member) {
            fail_batch(batch, NULL, "%s: the gzip data is cut short", reader->name);
            return GOT_FAILURE;
        }
        if (progress != GOT_BYTES)
            return progress;
        take_packed(gunzip);
    }
    fail_batch(batch, NULL, "%s: the data is damaged, or is not gzip", reader->name);
    return GOT_FAILURE;
}

static enum progress read_more(struct reader *reader, struct batch *batch, double pause_seconds) {
    /* A long line is read in steps too, as each short line that came with it would take 33 bytes.
     * No step goes past the limit and its line end. */
    size_t room = MAX_LINE_BYTES + 1 - batch->input.size,
           wanted = room < batch_bytes(reader) ? room : batch_bytes(reader);
    return reader->gunzip ? read_gzip(reader, batch, wanted, pause_seconds)
                          : read_bytes(reader, batch, &batch->input, wanted, pause_seconds);
}

/* Refuses what would otherwise be misread without a word. `fresh` is where the last read began. */
static bool looks_like_a_list(struct reader *reader, struct batch *batch, size_t fresh) {
    const struct list_format *format = &reader->lists->format;
    const char *text = batch->input.bytes;
    size_t size = batch->input.size - fresh;
    if (format->is_raw || !format->terminator || reader->offset >= SNIFFED_BYTES)
        return true;
    size = size < SNIFFED_BYTES - reader->offset ? size : SNIFFED_BYTES - reader->offset;
    if (!memchr(text + fresh, '\0', size))
        return true;
    fail_batch(batch, NULL,
               "%s: holds a NUL byte, so it is not a text list. If it is UTF-16, convert it "
               "(iconv -f UTF-16 -t UTF-8); if it is compressed, unpack it or name it *.gz; use -z "
               "for NUL-ended records, or --raw to take the bytes as they are",
               reader->name);
    return false;
}

/* A list whose lines end in CR alone would pass as one long key. */
static bool ends_lines_with_cr(const struct reader *reader, const struct batch *batch) {
    const struct list_format *format = &reader->lists->format;
    return !reader->has_begun && !format->is_raw && format->terminator && batch->input.size > 1 &&
           memchr(batch->input.bytes, '\r', batch->input.size - 1);
}

static size_t cut_byte_order_mark(struct reader *reader, struct buffer *text) {
    static const char mark[3] = "\xef\xbb\xbf";
    if (reader->has_begun || reader->has_mark || reader->lists->format.is_raw ||
        text->size < sizeof mark || memcmp(text->bytes, mark, sizeof mark) != 0)
        return 0;
    reader->has_mark = true;
    text->size -= sizeof mark;
    memmove(text->bytes, text->bytes + sizeof mark, text->size);
    return sizeof mark;
}

/* How far the text was searched for quotes, so that a long record is searched only once. */
struct quote_scan {
    size_t size;
    enum csv_place place;
};

static size_t whole_quoted_records(const struct list_format *format, const char *text, size_t size,
                                   struct quote_scan *scan) {
    size_t whole = 0;
    for (const char *at = text + scan->size, *end;
         (end = scan_record(format, at, text + size, &scan->place)); at = end + 1)
        whole = (size_t)(end + 1 - text);
    scan->size = size;
    return whole;
}

/* A line of values may be of any length, so a long one is cut between two of them. */
static size_t whole_values(const struct reader *reader, const struct batch *batch, size_t fresh) {
    const struct buffer *text = &batch->input;
    const struct list_format *format = &reader->lists->format;
    bool is_in_header = format->has_header && !reader->has_begun;
    if (is_in_header || text->size < batch_bytes(reader))
        return 0;
    size_t searched = fresh >= SHARED_BATCH_BYTES ? fresh : 0;
    const char *last = memrchr(text->bytes + searched, format->separator, text->size - searched);
    return last && !ends_lines_with_cr(reader, batch) ? (size_t)(last + 1 - text->bytes) : 0;
}

/* The length of the whole records at the start of the text. */
static size_t whole_records(const struct reader *reader, const struct batch *batch, size_t fresh,
                            struct quote_scan *scan) {
    const struct buffer *text = &batch->input;
    const struct list_format *format = &reader->lists->format;
    const char *last = memrchr(text->bytes + fresh, format->terminator, text->size - fresh);
    if (!last)
        return format->separator ? whole_values(reader, batch, fresh) : 0;
    size_t size = (size_t)(last + 1 - text->bytes);
    return scan->size || may_have_quoted_fields(format, text->bytes, size)
               ? whole_quoted_records(format, text->bytes, size, scan)
               : size;
}

static void fail_unended(const struct reader *reader, struct batch *batch) {
    const char *text = batch->input.bytes;
    if (memchr(text, reader->lists->format.terminator, batch->input.size))
        fail_batch(batch, text, "a quoted field is never closed");
    else if (ends_lines_with_cr(reader, batch))
        fail_batch(batch, text,
                   "lines end in CR alone; convert them (tr '\\r' '\\n'), or use --raw to take "
                   "the whole as one key");
    else
        fail_batch(batch, text, "the line is longer than the limit of 64 MiB");
}

static void keep_partial(struct reader *reader, struct buffer *text, size_t whole) {
    reader->partial.size = text->size - whole;
    reserve(&reader->partial, reader->partial.size);
    memcpy(reader->partial.bytes, text->bytes + whole, reader->partial.size);
    text->size = whole;
}

static void finish_last_record(struct reader *reader, struct batch *batch) {
    struct buffer *text = &batch->input;
    if (text->size == 0)
        return;
    if (ends_lines_with_cr(reader, batch)) {
        fail_unended(reader, batch);
        return;
    }
    text->bytes[text->size++] = reader->lists->format.terminator;
    if (whole_records(reader, batch, 0, &(struct quote_scan){0}) != text->size)
        fail_unended(reader, batch);
}

static enum progress read_records(struct reader *reader, struct batch *batch,
                                  double pause_seconds) {
    struct buffer *text = &batch->input;
    reserve(text, reader->partial.size);
    memcpy(text->bytes, reader->partial.bytes, text->size = reader->partial.size);
    reader->partial.size = 0;
    struct quote_scan scan = {0, MAY_OPEN_QUOTES};
    for (;;) {
        size_t fresh = text->size;
        enum progress progress = read_more(reader, batch, pause_seconds);
        if (progress == GOT_PAUSE)
            keep_partial(reader, text, 0);
        if (progress == GOT_END)
            finish_last_record(reader, batch);
        if (progress != GOT_BYTES)
            return progress;
        if (!looks_like_a_list(reader, batch, fresh))
            return GOT_FAILURE;
        reader->offset += text->size - fresh;
        size_t whole =
            whole_records(reader, batch, cut_byte_order_mark(reader, text) ? 0 : fresh, &scan);
        if (whole) {
            keep_partial(reader, text, whole);
            return GOT_BYTES;
        }
        if (text->size > MAX_LINE_BYTES) {
            fail_unended(reader, batch);
            return GOT_FAILURE;
        }
    }
}

/* For the middle of a plain file. Its start, its end and long lines take more care, and are read.
 * So are values and quoted fields, whose parsers rely on text that no other process can change. */
static bool view_records(struct reader *reader, struct batch *batch) {
    const struct list_format *format = &reader->lists->format;
    if (reader->fd < 0 || reader->is_live || reader->gunzip || !reader->has_begun ||
        reader->offset < SNIFFED_BYTES || format->separator ||
        (format->field && format->delimiter != '\t') || is_stopped)
        return false;
    off_t start = lseek(reader->fd, 0, SEEK_CUR) - (off_t)reader->partial.size;
    const char *text = start < 0 ? NULL
                                 : view_file(&reader->window, reader->fd, (uint64_t)start,
                                             batch_bytes(reader) + BATCH_SLACK);
    const char *last = text ? memrchr(text, format->terminator, batch_bytes(reader)) : NULL;
    if (!last || lseek(reader->fd, start + (last + 1 - text), SEEK_SET) < 0)
        return false;
    batch->text = text;
    batch->text_size = (size_t)(last + 1 - text);
    batch->window = share_window(reader->window);
    reader->bytes_read += batch->text_size - reader->partial.size;
    reader->partial.size = 0;
    return true;
}

static void take_input(struct batch *batch) {
    batch->text = batch->input.bytes;
    batch->text_size = batch->input.size;
}

static void give_typed_keys(struct reader *reader, struct batch *batch) {
    reserve(&batch->input, reader->lists->text_size);
    memcpy(batch->input.bytes, reader->lists->text, batch->input.size = reader->lists->text_size);
    take_input(batch);
    batch->list_name = "--key";
    batch->starts_list = reader->has_ended = true;
}

static bool ends_densely(const struct batch *batch, char terminator) {
    return batch->text_size >= SAMPLE_BYTES &&
           count_byte(batch->text + batch->text_size - SAMPLE_BYTES, SAMPLE_BYTES, terminator) >
               SAMPLE_BYTES / 2;
}

bool read_batch(struct reader *reader, struct batch *batch, double pause_seconds) {
    const struct lists *lists = reader->lists;
    batch->input.size = batch->count = 0;
    batch->failure.exit_status = 0;
    batch->is_pause = batch->is_last = batch->starts_list = batch->starts_with_mark = false;
    if (lists->text && !reader->has_ended) {
        give_typed_keys(reader, batch);
        return true;
    }
    if (reader->has_ended || (reader->fd < 0 && reader->next_list == lists->count))
        return false;
    enum progress progress = GOT_FAILURE;
    if (view_records(reader, batch))
        progress = GOT_BYTES;
    else if (reader->fd >= 0 || open_list(reader, lists->paths[reader->next_list++]))
        progress = read_records(reader, batch, pause_seconds);
    else
        fail_batch(batch, NULL, "%s: %s", reader->name, strerror(errno));

    if (!batch->window)
        take_input(batch);
    batch->list_name = reader->name;
    batch->is_live = reader->is_live;
    batch->is_pause = progress == GOT_PAUSE;
    batch->starts_list = !reader->has_begun && batch->input.size;
    batch->starts_with_mark = batch->starts_list && reader->has_mark;
    batch->bytes_read = reader->bytes_read;
    reader->is_dense = ends_densely(batch, lists->format.terminator);
    reader->has_begun |= batch->starts_list;
    reader->has_ended = progress == GOT_STOP || batch->failure.exit_status;
    if (progress == GOT_END)
        close_list(reader);
    return progress != GOT_STOP;
}
