#include "output/parquet_rows.h"

#include "input/parquet.h"

static void die_unless(bool has_succeeded) {
    if (!has_succeeded)
        die_with(JOB_FAILED);
}

void *open_parquet_writer(int fd, struct parquet_inputs inputs) {
    const struct caller *caller = present_caller();
    void *writer = caller->parquet->open_writer(caller->context, fd, inputs.paths, inputs.count);
    die_unless(writer);
    return hold(writer, caller->parquet->close);
}

void write_parquet_rows(void *writer, const char *piece, size_t size) {
    if (size == 0)
        return;
    struct rows_head head;
    char room[MAX_FIELD_NAME_BYTES + 1];
    memcpy(&head, piece, sizeof head);
    const char *fates = piece + sizeof head, *offsets = fates + head.count;
    const char *texts = offsets + (head.rewritten_count + 1) * sizeof(int64_t);
    struct chosen_rows rows = {.input = head.input,
                               .fates = (const uint8_t *)fates,
                               .count = head.count,
                               .field = path_of_field(&head.field, room),
                               .rewritten_count = head.rewritten_count,
                               .offsets = offsets,
                               .texts = texts,
                               .text_bytes = (size_t)(piece + size - texts)};
    die_unless(present_caller()->parquet->write(writer, &rows));
}

void finish_parquet(void *writer) {
    die_unless(present_caller()->parquet->finish(writer));
}
