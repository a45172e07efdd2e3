#include "steps/answer_file.h"

#include <string.h>

enum { REPEATS_AT_ONCE = 16384 };

/* ---- Writing ---- */

struct answer_writer begin_answer_file(const struct task *task) {
    struct answer_writer writer = {
        .file = begin_work_file(task->answer_files.each[task->partition], task->draft_suffix)};
    append(&writer.marks, &writer.file.end, sizeof(struct mark));
    return writer;
}

void end_answers_of_run(struct answer_writer *writer) {
    append(&writer->marks, &writer->file.end, sizeof(struct mark));
}

void finish_answer_file(struct answer_writer *writer) {
    const struct mark *marks = (const void *)writer->marks.bytes;
    for (size_t i = writer->marks.size / sizeof *marks; i-- > 0;)
        put_mark(&writer->file, marks[i]);
    finish_work_file(&writer->file);
}

/* ---- Reading ---- */

static void read_repeats(struct answer_reader *reader, const char *path) {
    struct work_file file = open_work_file(path);
    uint64_t run = reader->task->first_run + reader->next_run;
    uint64_t first_mark = file.size - (run + 1) * sizeof(struct mark);
    struct stretch stretch = stretch_between(&file, first_mark, first_mark - sizeof(struct mark));
    const size_t size = size_of_repeat(reader->task), count = reader->end - reader->first;
    while (read_piece(&stretch, &reader->piece, REPEATS_AT_ONCE * size)) {
        for (size_t at = 0; at < reader->piece.size; at += size) {
            const struct repeat *repeat = (const void *)(reader->piece.bytes + at);
            if (repeat->index >= count ||
                (reader->task->report && repeat->match.list >= reader->task->labels.count))
                die_of_damage(path);
            reader->is_absent.bytes[repeat->index] = 0;
            if (reader->task->report)
                ((struct place *)reader->matches.bytes)[repeat->index] = repeat->match;
        }
    }
    close_descriptor(file.fd);
}

static void read_next_run(struct answer_reader *reader) {
    if (reader->next_run == reader->keys->run_count)
        die_of_damage(reader->keys->file.path);
    const struct run *run = &reader->keys->runs[reader->next_run];
    reader->first = run->first;
    reader->end = run->first + run->count;
    reserve(&reader->is_absent, run->count);
    reserve(&reader->matches, reader->task->report ? run->count * sizeof(struct place) : 0);
    memset(reader->is_absent.bytes, 1, run->count);
    for (size_t i = 0; i < reader->task->answer_files.count; i++)
        read_repeats(reader, reader->task->answer_files.each[i]);
    reader->next_run++;
}

void take_answers(struct answer_reader *reader, uint64_t position, size_t count, uint8_t *is_absent,
                  struct place *matches) {
    for (size_t done = 0; done < count;) {
        while (position + done >= reader->end)
            read_next_run(reader);
        size_t index = position + done - reader->first;
        size_t some = smaller(count - done, reader->end - (position + done));
        memcpy(is_absent + done, reader->is_absent.bytes + index, some);
        if (reader->task->report)
            memcpy(matches + done, (struct place *)reader->matches.bytes + index,
                   some * sizeof *matches);
        done += some;
    }
}
