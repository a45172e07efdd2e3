#include "input/same_text.h"

#include "common/memory.h"
#include "input/unpacking.h"

enum { PIECE_BYTES = 1 << 18 };

static bool digest_text(const char *path, struct digest *digest) {
    struct source *stored = open_file_source(path, path, NULL);
    if (!stored)
        return false;
    struct source *source = open_unpacking_source(stored, compression_by_name(path));
    struct digester *digester = open_digester();
    struct buffer piece = {0};
    struct read_request request = {.into = &piece,
                                   .size = PIECE_BYTES,
                                   .stop = &(struct stop){.fd = -1},
                                   .failure = &(struct failure){0}};
    enum read_result result;
    while ((result = source->functions->read(source, &request)) == READ_BYTES) {
        digest_bytes(digester, piece.bytes, piece.size);
        piece.size = 0;
    }
    die_if_stopped();
    *digest = digest_so_far(digester);
    release(piece.bytes);
    close_digester(digester);
    source->functions->close(source);
    return result == READ_END;
}

bool have_same_text(const char *one, const char *other) {
    struct digest first, second;
    return digest_text(one, &first) && digest_text(other, &second) &&
           are_same_digests(first, second);
}
