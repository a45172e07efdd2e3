#include "reading.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ZLIB_CONST
#include <zlib.h>

static char folder[] = "/tmp/bitsift-lists-XXXXXX";

static void insist(bool condition) {
    if (!condition)
        abort();
}

static void print_message(void *context, const struct message *message) {
    (void)context;
    fprintf(stderr, "%s\n", message->text);
}

int in_scope(int (*work)(void *context), void *context) {
    struct scope *scope =
        open_scope(&(struct caller){.hear = print_message, .output = -1, .allows_mapping = true});
    insist(scope != NULL);
    int status = (int)run_in_scope(scope, work, context);
    close_scope(scope);
    return status;
}

static void remove_folder(void) {
    rmdir(folder);
}

static void make_folder(void) {
    static bool is_made;
    if (is_made)
        return;
    insist(mkdtemp(folder) != NULL);
    atexit(remove_folder);
    is_made = true;
}

void append_gzipped(struct buffer *packed, bitsift_key text) {
    z_stream stream = {.next_in = text.data, .avail_in = (uInt)text.size};
    /* 16 asks for gzip's header. The least memory makes it quick to set up. */
    insist(deflateInit2(&stream, 1, Z_DEFLATED, 16 + 9, 1, Z_DEFAULT_STRATEGY) == Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, text.size) + 64;
    reserve(packed, packed->size + stream.avail_out);
    stream.next_out = (Bytef *)packed->bytes + packed->size;
    insist(deflate(&stream, Z_FINISH) == Z_STREAM_END);
    packed->size += stream.total_out;
    deflateEnd(&stream);
}

/* Returns a descriptor from which the bytes can be read. */
static int hold_bytes(bitsift_key bytes, bool is_pipe) {
    int ends[2];
    if (is_pipe) {
        insist(pipe(ends) == 0);
    } else {
        ends[0] = memfd_create("list", 0);
        ends[1] = dup(ends[0]);
    }
    insist(write(ends[1], bytes.data, bytes.size) == (ssize_t)bytes.size);
    close(ends[1]);
    return ends[0];
}

struct test_list make_list(bitsift_key text, unsigned way) {
    struct buffer packed = {0};
    if (way & GZIPPED) {
        append_gzipped(&packed, text);
        text = (bitsift_key){packed.bytes, packed.size};
    }
    struct test_list list = {.fd = hold_bytes(text, way & FROM_PIPE)};
    release(packed.bytes);

    /* A link gives the descriptor a name, whose end tells the tool how the list is packed. */
    char descriptor[32];
    make_folder();
    snprintf(descriptor, sizeof descriptor, "/proc/self/fd/%d", list.fd);
    snprintf(list.path, sizeof list.path, "%s/%d%s", folder, list.fd,
             way & (GZIPPED | NAMED_AS_GZIP) ? ".gz" : "");
    insist(symlink(descriptor, list.path) == 0);
    return list;
}

void remove_list(const struct test_list *list) {
    unlink(list->path);
    close(list->fd);
}

static void note(struct transcript *transcript, const char *text) {
    append(&transcript->text, text, strlen(text));
}

static void note_span(struct transcript *transcript, const char *before, bitsift_key span) {
    note(transcript, before);
    append(&transcript->text, span.data, span.size);
}

static void note_records(struct transcript *transcript, const struct chunk *chunk,
                         const struct records *records) {
    if (chunk->follows_mark)
        note(transcript, "^");
    if (records->header.data) {
        note_span(transcript, "<", records->header);
        note(transcript, ">");
    }
    size_t asides = 0;
    for (size_t i = 0; i <= records->count; i++) {
        const void *start = i < records->count ? records->spans[i].data : chunk->text.end;
        for (; asides < records->aside_count && records->asides[asides].span.data < start;
             asides++) {
            static const char *const marks[ASIDE_KINDS] = {"(invalid ", "(no key ", "(left out ",
                                                           "(allow "};
            note_span(transcript, marks[records->asides[asides].kind],
                      records->asides[asides].span);
            note(transcript, ")");
        }
        if (i == records->count)
            break;
        bitsift_key span = records->spans[i];
        note_span(transcript, "[", span);
        for (size_t key = start_of_keys(records, i); key < start_of_keys(records, i + 1); key++)
            if (!are_same_bytes(records->keys[key], span))
                note_span(transcript, "=", records->keys[key]);
        note(transcript, "]");
    }
}

static void note_failure(struct transcript *transcript, const struct failure *failure,
                         struct text text, uint64_t first_line, char terminator) {
    transcript->has_failed = true;
    note(transcript, "!");
    if (!failure->at) {
        note(transcript, strchr(failure->message, ':')); /* without the list's path */
        return;
    }
    uint64_t line =
        first_line + count_byte(text.start, (size_t)(failure->at - text.start), terminator);
    char number[32];
    snprintf(number, sizeof number, "%llu: ", (unsigned long long)line);
    note(transcript, number);
    note(transcript, failure->message);
}

/* The output is gathered with copies that run past the text. A sanitizer checks that they may. */
static void touch_slack(struct text text) {
    const volatile char *last = text.end + BUFFER_SLACK - 1;
    (void)*last;
}

struct transcript read_lists(const struct reading *reading, const char *const *paths,
                             size_t count) {
    struct syntax syntax = reading->syntax;
    syntax.skipping = reading->skipping;
    choose_format(&syntax);
    struct lists lists = lists_at(paths, count, syntax);
    lists.least_mapped_bytes = reading->maps_files;
    size_t size = reading->chunk_size;
    struct chunk_sizes sizes = {.first = size,
                                .usual = size,
                                .dense = size,
                                .sample = reading->sample_size ? reading->sample_size
                                                               : chunk_sizes_for(1).sample};
    struct stop stop;
    struct reader reader;
    open_stop(&stop);
    open_reader(&reader, &lists, sizes, reading->threads ? reading->threads : 1, &stop);

    struct transcript transcript = {0};
    struct chunk chunk = {0};
    struct records records = {0};
    uint64_t line = 0;
    while (!transcript.has_failed && read_chunk(&reader, &chunk, 0)) {
        bool is_lent = chunk.mapping || chunk.read.size;
        complete_chunk(&chunk);
        if (chunk.starts_list)
            line = reading->first_line;
        if (has_failed(&chunk.failure)) {
            transcript.has_reader_failed = true;
            note_failure(&transcript, &chunk.failure, chunk.text, line, syntax.terminator);
            break;
        }
        touch_slack(chunk.text);
        find_records(&chunk.syntax, chunk.text, chunk.starts_list, &records);
        note_records(&transcript, &chunk, &records);
        for (size_t i = 0; is_lent && i < records.count; i++)
            transcript.lent_records += records.spans[i].size > 0;
        if (has_failed(&records.failure))
            note_failure(&transcript, &records.failure, chunk.text, line, syntax.terminator);
        line += records.line_ends;
    }
    append(&transcript.text, "", 1);
    transcript.text.size--;

    free_records(&records);
    free_chunk(&chunk);
    close_reader(&reader);
    close_stop(&stop);
    return transcript;
}

struct transcript transcribe(const struct reading *reading, bitsift_key text, unsigned way) {
    struct test_list list = make_list(text, way);
    const char *path = list.path;
    struct transcript transcript = read_lists(reading, &path, 1);
    remove_list(&list);
    return transcript;
}
