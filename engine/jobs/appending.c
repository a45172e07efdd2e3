/* Half a line looks just like a user's own last line that lacks its end, but the one must go and
 * the other must stay. So while a run prints into a file, its state has a note of that file and of
 * how much of it is committed. A piece is removed only if that note was left behind, the piece lies
 * past that place, and it ends where the system breaks off a write, which is at a block's end.
 *
 * The note is a struct place: three u64, of which the last is the file's size at that commit. */
#include "jobs/appending.h"

#include "common/memory.h"
#include "common/phrases.h"
#include "input/utf16.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

enum {
    DISK_BLOCK_BYTES = 512,
    READ_BYTES_AT_ONCE = 1 << 20,
    LONGER_THAN_ANY_RECORD = 128 << 20,
    SETTLING_MILLISECONDS = 50,
};

static const char note_name[] = "dedup.printing";

struct place {
    uint64_t device, inode, offset;
};

static bool can_take_note(const struct target *target) {
    return target->name && !target->is_shared;
}

/* False unless the output extends a file. */
static bool find_place(const struct output *output, struct place *place) {
    struct stat status;
    if (fstat(output->fd, &status) < 0)
        return false;
    *place = (struct place){.device = status.st_dev, .inode = status.st_ino};
    return find_end_of_output(output, &place->offset);
}

/* Where the uncommitted lines of a run that broke off in this file begin, or else the file's end.
 */
static uint64_t start_of_uncommitted(struct target *target, struct place end) {
    if (!can_take_note(target))
        return end.offset;
    struct buffer note = target->backend->get_note(target, note_name);
    struct place noted = end;
    if (note.size == sizeof noted)
        memcpy(&noted, note.bytes, sizeof noted);
    bool is_this_file = noted.device == end.device && noted.inode == end.inode;
    return is_this_file ? smaller(noted.offset, end.offset) : end.offset;
}

static _Noreturn void fail_to_read(void) {
    die_of(errno, "cannot read the output file, to see if it ends in the middle of a line: %s",
           strerror(errno));
}

/* What follows the last whole record. */
struct piece {
    uint64_t start;
    struct buffer text;
};

/* A record begins at `from`. */
static struct piece find_piece(int fd, const struct syntax *syntax, uint64_t from, uint64_t end) {
    struct piece piece = {.start = from};
    struct buffer *text = &piece.text;
    while (piece.start + text->size < end && text->size < LONGER_THAN_ANY_RECORD) {
        uint64_t offset = piece.start + text->size;
        size_t size = smaller(end - offset, READ_BYTES_AT_ONCE);
        reserve(text, text->size + size);
        ssize_t got = pread(fd, text->bytes + text->size, size, (off_t)offset);
        if (got < 0)
            fail_to_read();
        if (got == 0)
            break;
        text->size += (size_t)got;
        size_t whole =
            syntax->format->measure_records(syntax, text->bytes, text->size, &(struct search){0});
        piece.start += whole;
        text->size -= whole;
        memmove(text->bytes, text->bytes + whole, text->size);
    }
    return piece;
}

/* Another process may share the file and be in the middle of a write. If the file grows, the line
 * is that process's to end. */
static bool stays_at(struct output *output, uint64_t end) {
    uint64_t size;
    poll(NULL, 0, SETTLING_MILLISECONDS);
    return find_end_of_output(output, &size) && size == end;
}

static void remove_piece(struct output *output, const struct piece *piece) {
    if (ftruncate(output->fd, (off_t)piece->start) < 0 || lseek(output->fd, 0, SEEK_END) < 0)
        die_of(errno, "cannot remove the half line that a crash left in the output file: %s",
               strerror(errno));
    warning("removed the half line that a crash left at the end of the output file: %s",
            quoted_phrase(piece->text.bytes, piece->text.size).text);
}

static void end_piece(struct output *output, struct piece *piece, const struct syntax *syntax) {
    struct buffer *text = &piece->text;
    append(text, &syntax->terminator, 1);
    if (!syntax->format->measure_records(syntax, text->bytes, text->size, &(struct search){0}))
        die("the output file ends inside a quoted field, which would swallow the rows that follow; "
            "close the quote, or remove that row, which starts after %llu bytes",
            (unsigned long long)piece->start);
    write_output(output, &syntax->terminator, 1);
    warning("the output file ended in the middle of a line; that piece now stands on its own line");
}

static void mend_end(struct output *output, const struct syntax *syntax, uint64_t uncommitted,
                     uint64_t end) {
    bool may_be_torn = uncommitted < end && end % DISK_BLOCK_BYTES == 0;
    /* A file that may not be read, or a system without /proc, is no reason to stop unless a crash
     * is known of. */
    int fd = open_output_to_read(output);
    if (fd < 0 && (may_be_torn || (errno != EACCES && errno != ENOENT)))
        fail_to_read();
    if (fd < 0)
        return;
    struct piece piece = find_piece(fd, syntax, smaller(uncommitted, end - 1), end);
    /* One byte cannot tell where a row that may span lines began. */
    if (piece.text.size && uncommitted == end && syntax->format->unended_message)
        piece = find_piece(fd, syntax, 0, end);
    close_descriptor(fd);
    if (piece.text.size && stays_at(output, end)) {
        if (may_be_torn)
            remove_piece(output, &piece);
        else
            end_piece(output, &piece, syntax);
    }
}

/* In a file of two forms, a later run would not know the earlier lines again. */
static void refuse_other_form(const struct output *output, const struct syntax *syntax) {
    struct buffer start = start_of_extended_file(output, READ_BYTES_AT_ONCE);
    if (starts_with_utf16_mark(&start))
        die("the output file is UTF-16, and what is added to it would be UTF-8; save it as UTF-8");
    if (syntax->terminator == '\n' && start.size > 1 && !memchr(start.bytes, '\n', start.size) &&
        memchr(start.bytes, '\r', start.size - 1))
        die("the output file ends its lines with CR, and what is added to it would have LF; "
            "convert it with tr '\\r' '\\n'");
    release(start.bytes);
}

bool begin_appending(struct target *target, struct output *output, const struct syntax *syntax) {
    struct place end;
    if (!find_place(output, &end))
        return false;
    if (!syntax->is_raw)
        refuse_other_form(output, syntax);
    if (end.offset)
        mend_end(output, syntax, start_of_uncommitted(target, end), end.offset);
    if (!can_take_note(target))
        return false;
    note_end_of_output(target, output);
    commit_target(target);
    return true;
}

void note_end_of_output(struct target *target, const struct output *output) {
    struct place end;
    if (find_place(output, &end))
        target->backend->put_note(target, note_name, (bitsift_key){&end, sizeof end});
}

void end_appending(struct target *target) {
    target->backend->put_note(target, note_name, (bitsift_key){0});
}
