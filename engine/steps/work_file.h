/* A file that one task writes, and of which many others each read a little.
 *
 * It is made of 32-bit words. A **mark** has an offset and the checksum of all before that. So any
 * two marks bound a **stretch** that can be read and checked by itself. Each call dies on failure.
 */
#ifndef STEPS_WORK_FILE_H
#define STEPS_WORK_FILE_H

#include "common/buffer.h"
#include "output/draft.h"

struct mark {
    uint64_t offset;
    uint32_t sum;
    uint32_t seal; /* the checksum of the mark itself, at its place in the file */
};

/* ---- Writing ---- */

struct work_writer {
    struct draft *draft;
    struct buffer waiting;
    struct mark end; /* of what has been put */
};

struct work_writer begin_work_file(const char *path, const char *draft_suffix);
void put_words(struct work_writer *writer, const void *words, size_t size);
void put_mark(struct work_writer *writer, struct mark mark);
void finish_work_file(struct work_writer *writer);

/* ---- Reading ---- */

struct work_file {
    const char *path;
    int fd;
    uint64_t size;
};

struct work_file open_work_file(const char *path);
_Noreturn void die_of_damage(const char *path);

struct stretch {
    const struct work_file *file;
    struct mark at, end;
};

/* Between the marks that stand at these two offsets. */
struct stretch stretch_between(const struct work_file *file, uint64_t first, uint64_t second);
/* Replaces what the buffer has. False once there is no more. Damage shows only with the last piece,
 * so nothing that was made of the others may be given out until then. */
bool read_piece(struct stretch *stretch, struct buffer *piece, size_t most_bytes);

#endif
