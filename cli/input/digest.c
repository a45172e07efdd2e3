#include "input/digest.h"

#include "common/memory.h"
#include "common/messages.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct digester {
    XXH3_state_t *state;
    uint64_t size;
};

struct digester *open_digester(void) {
    struct digester *digester = allocate_zeroed(sizeof *digester);
    digester->state = XXH3_createState();
    die_if_out_of_memory(!digester->state);
    XXH3_64bits_reset(digester->state);
    return digester;
}

void digest_bytes(struct digester *digester, const void *bytes, size_t size) {
    XXH3_64bits_update(digester->state, bytes, size);
    digester->size += size;
}

struct digest digest_so_far(const struct digester *digester) {
    return (struct digest){digester->size, XXH3_64bits_digest(digester->state)};
}

void close_digester(struct digester *digester) {
    if (digester)
        XXH3_freeState(digester->state);
    free(digester);
}

struct digest digest_of_file(const char *path) {
    FILE *file = fopen(path, "rbe");
    struct digester *digester = open_digester();
    char bytes[1 << 16];
    while (file && !feof(file) && !ferror(file))
        digest_bytes(digester, bytes, fread(bytes, 1, sizeof bytes, file));
    if (!file || ferror(file))
        die("%s: %s", path, strerror(errno));
    fclose(file);
    struct digest digest = digest_so_far(digester);
    close_digester(digester);
    return digest;
}
