/* A chunk in the log is a head, its syntax if that is new, and its failure if it has one. Then
 * comes each key's route. Unless the key is a repeat, a number follows. That is 0 if the key leaves
 * no hole, and otherwise says how much text comes next, before the hole: twice its length, plus
 * one. The rest of the text comes last. */
#include "backends/exact/chunk_log.h"

/* Only this process reads the log, so it can hold pointers to what lasts. */
struct head {
    const char *list_name;
    size_t list, text_size, key_count;
    uint64_t bytes_read;
    ptrdiff_t failure_offset; /* in the text, or -1 */
    bool starts_list, ends_list, follows_mark, is_live, has_new_syntax, has_failed;
};

void open_chunk_log(struct chunk_log *log, struct partitions *partitions) {
    *log = (struct chunk_log){.partitions = partitions, .spill = new_spill(partitions->folder)};
    begin_writing(&log->spill, partitions->buffer_bytes);
}

static void write_head(struct chunk_log *log, const struct chunk *chunk, size_t key_count) {
    struct head head;
    memset(&head, 0, sizeof head); /* its padding is written too */
    head.list_name = chunk->text.list_name;
    head.list = chunk->list;
    head.text_size = size_of_text(chunk->text);
    head.key_count = key_count;
    head.bytes_read = chunk->bytes_read;
    head.starts_list = chunk->starts_list;
    head.ends_list = chunk->ends_list;
    head.follows_mark = chunk->follows_mark;
    head.is_live = chunk->is_live;
    head.has_failed = has_failed(&chunk->failure);
    head.failure_offset =
        head.has_failed && chunk->failure.at ? chunk->failure.at - chunk->text.start : -1;
    /* Padding that differs costs only another copy. */
    head.has_new_syntax =
        memcmp((const char *)&log->syntax, (const char *)&chunk->syntax, sizeof log->syntax) != 0;
    write_bytes(&log->spill, &head, sizeof head);
    if (head.has_new_syntax) {
        memcpy(&log->syntax, &chunk->syntax, sizeof log->syntax);
        write_bytes(&log->spill, &log->syntax, sizeof log->syntax);
    }
    if (head.has_failed)
        write_bytes(&log->spill, &chunk->failure, sizeof chunk->failure);
}

void log_chunk(struct chunk_log *log, const struct chunk *chunk, const bitsift_key *keys,
               const bitsift_hash *hashes, const uint8_t *may_be_new, size_t count) {
    write_head(log, chunk, count);
    const char *at = chunk->text.start, *end = chunk->text.end;
    for (size_t i = 0; i < count; i++) {
        uint8_t route =
            may_be_new[i] ? deal_key(log->partitions, keys[i], hashes[i]) : ROUTE_OF_REPEAT;
        write_byte(&log->spill, route);
        if (route == ROUTE_OF_REPEAT)
            continue;
        uintptr_t gap = (uintptr_t)keys[i].data - (uintptr_t)at;
        bool has_hole = gap < (size_t)(end - at);
        write_number(&log->spill, has_hole ? 2 * gap + 1 : 0);
        if (has_hole) {
            write_bytes(&log->spill, at, gap);
            at += gap + keys[i].size;
        }
    }
    write_bytes(&log->spill, at, (size_t)(end - at));
}

void begin_replay(struct chunk_log *log) {
    end_writing(&log->spill);
    log->reader = begin_reading(&log->spill, 0, log->spill.size, log->partitions->buffer_bytes);
    begin_answering(log->partitions, true);
    start_sweeper(&log->sweeper, log->partitions);
}

/* Returns the number of keys. The chunk has room for its text, which is still to come. */
static size_t read_head(struct chunk_log *log, struct chunk *chunk) {
    struct head head;
    read_bytes(&log->reader, &head, sizeof head);
    if (head.has_new_syntax)
        read_bytes(&log->reader, &log->syntax, sizeof log->syntax);
    reserve(&chunk->buffer, head.text_size);
    const char *text = chunk->buffer.bytes;
    chunk->text = (struct text){text, text + head.text_size, head.list_name};
    chunk->syntax = log->syntax;
    chunk->list = head.list;
    chunk->bytes_read = head.bytes_read;
    chunk->starts_list = head.starts_list;
    chunk->ends_list = head.ends_list;
    chunk->follows_mark = head.follows_mark;
    chunk->is_live = head.is_live;
    chunk->is_pause = false;
    reset_failure(&chunk->failure);
    if (head.has_failed)
        read_bytes(&log->reader, &chunk->failure, sizeof chunk->failure);
    chunk->failure.at = head.failure_offset < 0 ? NULL : text + head.failure_offset;
    return head.key_count;
}

bool replay_chunk(struct chunk_log *log, struct chunk *chunk, struct buffer *answers) {
    if (is_at_end(&log->reader))
        return false;
    size_t count = read_head(log, chunk);
    reserve(answers, count);
    answers->size = count;
    char *at = chunk->buffer.bytes;
    for (size_t i = 0; i < count; i++) {
        uint8_t route = read_byte(&log->reader);
        answers->bytes[i] = (char)next_answer(log->partitions, route);
        if (route == ROUTE_OF_REPEAT)
            continue;
        struct spill_reader *keys = &log->partitions->each[route].keys;
        size_t number = read_number(&log->reader);
        if (number == 0) {
            pass_key(keys);
            continue;
        }
        read_bytes(&log->reader, at, number / 2);
        at += number / 2;
        at += read_key(keys, at);
    }
    read_bytes(&log->reader, at, (size_t)(chunk->text.end - at));
    note_progress(&log->sweeper);
    return true;
}

void close_chunk_log(struct chunk_log *log) {
    stop_sweeper(&log->sweeper);
    end_reading(&log->reader);
    close_spill(&log->spill);
}
