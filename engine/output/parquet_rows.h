/* A Parquet output gets no text. It is told which rows of its inputs to take, in pieces that travel
 * as bytes, just as text does. */
#ifndef OUTPUT_PARQUET_ROWS_H
#define OUTPUT_PARQUET_ROWS_H

#include "common/buffer.h"
#include "records/fields.h"

/* Its fates follow it, and then the offsets and the texts of struct chosen_rows. Its pointers last
 * as long as the job. */
struct rows_head {
    const char *input;
    struct field field;
    size_t count, rewritten_count;
};

struct parquet_inputs {
    const char *const *paths;
    size_t count;
};

/* Each of these dies on failure. The scope holds the writer. */
void *open_parquet_writer(int fd, struct parquet_inputs inputs);
void write_parquet_rows(void *writer, const char *piece, size_t size);
void finish_parquet(void *writer);

#endif
