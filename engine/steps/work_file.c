#include "steps/work_file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { WORD_BYTES = sizeof(uint32_t), WRITTEN_AT_ONCE = 1 << 20 };

/* Each word is mixed with its place, one to one. So the sum changes with any single word. */
static uint32_t sum_words(const char *words, size_t size, uint64_t offset) {
    uint32_t sum = 0, salt = (uint32_t)(offset / WORD_BYTES + 1) * 0x9e3779b1;
    for (size_t at = 0; at < size; at += WORD_BYTES, salt += 0x9e3779b1) {
        uint32_t word;
        memcpy(&word, words + at, WORD_BYTES);
        word = (word ^ salt) * 0x85ebca6b;
        sum += word ^ word >> 15;
    }
    return sum;
}

static void move_past(struct mark *mark, const void *words, size_t size) {
    mark->sum += sum_words(words, size, mark->offset);
    mark->offset += size;
}

static uint32_t seal_of(struct mark mark, uint64_t place) {
    return sum_words((const char *)&mark, offsetof(struct mark, seal), place);
}

/* ---- Writing ---- */

struct work_writer begin_work_file(const char *path, const char *draft_suffix) {
    struct draft_plan plan = {.path = path, .suffix = draft_suffix, .mode = 0666};
    return (struct work_writer){.draft = begin_draft(plan)};
}

static void write_waiting(struct work_writer *writer) {
    write_draft(writer->draft, writer->waiting.bytes, writer->waiting.size);
    writer->waiting.size = 0;
}

void put_words(struct work_writer *writer, const void *words, size_t size) {
    move_past(&writer->end, words, size);
    if (writer->waiting.size + size > WRITTEN_AT_ONCE)
        write_waiting(writer);
    if (size > WRITTEN_AT_ONCE)
        write_draft(writer->draft, words, size);
    else
        append(&writer->waiting, words, size);
}

void put_mark(struct work_writer *writer, struct mark mark) {
    mark.seal = seal_of(mark, writer->end.offset);
    put_words(writer, &mark, sizeof mark);
}

void finish_work_file(struct work_writer *writer) {
    write_waiting(writer);
    finish_draft(writer->draft);
    close_draft(writer->draft, true);
}

/* ---- Reading ---- */

struct work_file open_work_file(const char *path) {
    int fd = hold_descriptor(open(path, O_RDONLY | O_CLOEXEC));
    struct stat status;
    require(fd >= 0 && fstat(fd, &status) == 0, path);
    return (struct work_file){path, fd, (uint64_t)status.st_size};
}

void die_of_damage(const char *path) {
    die_of(EBADMSG, "%s: is damaged; remove it, and make the call that wrote it again", path);
}

static void read_at(const struct work_file *file, uint64_t offset, void *into, size_t size) {
    if (offset > file->size || size > file->size - offset)
        die_of_damage(file->path);
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file->fd, (char *)into + done, size - done, (off_t)(offset + done));
        require(got >= 0 || errno == EINTR, file->path);
        if (got == 0)
            die_of_damage(file->path);
        done += got > 0 ? (size_t)got : 0;
    }
}

static struct mark mark_at(const struct work_file *file, uint64_t place) {
    struct mark mark;
    read_at(file, place, &mark, sizeof mark);
    if (mark.seal != seal_of(mark, place))
        die_of_damage(file->path);
    return mark;
}

struct stretch stretch_between(const struct work_file *file, uint64_t first, uint64_t second) {
    struct stretch stretch = {file, mark_at(file, first), mark_at(file, second)};
    if (stretch.at.offset > stretch.end.offset || stretch.end.offset > file->size)
        die_of_damage(file->path);
    return stretch;
}

bool read_piece(struct stretch *stretch, struct buffer *piece, size_t most_bytes) {
    die_if_stopped();
    size_t size = smaller(most_bytes, stretch->end.offset - stretch->at.offset);
    reserve(piece, size);
    piece->size = size;
    read_at(stretch->file, stretch->at.offset, piece->bytes, size);
    move_past(&stretch->at, piece->bytes, size);
    if (stretch->at.offset == stretch->end.offset && stretch->at.sum != stretch->end.sum)
        die_of_damage(stretch->file->path);
    return size > 0;
}
