#include "input/tasting.h"

#include "common/paths.h"

#include <unistd.h>

void begin_tasting(struct tasting *tasting, const struct lists *lists) {
    *tasting = (struct tasting){.lists = {.syntax = lists->syntax,
                                          .count = lists->count,
                                          .paths = lists->paths,
                                          .seen_count = lists->seen_count},
                                .input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR)};
    open_stop(&tasting->stop);
    open_reader(&tasting->reader, &tasting->lists, chunk_sizes_for(1), 1, &tasting->stop);
}

bool taste_more(struct tasting *tasting) {
    struct chunk *chunk = &tasting->chunk;
    if (has_failed(&tasting->records.failure) || !read_chunk(&tasting->reader, chunk, 0))
        return false;
    complete_chunk(chunk);
    if (has_failed(&chunk->failure))
        return false;
    find_records(&chunk->syntax, chunk->text, chunk->starts_list, &tasting->records);
    return true;
}

void end_tasting(struct tasting *tasting) {
    close_reader(&tasting->reader);
    close_stop(&tasting->stop);
    for (size_t i = 0; i < tasting->lists.count; i++)
        if (is_standard_stream(tasting->lists.paths[i]))
            lseek(STDIN_FILENO, tasting->input_offset, SEEK_SET);
    free_chunk(&tasting->chunk);
    free_records(&tasting->records);
}
