#include "input/digest.h"

#include "common/memory.h"
#include "common/messages.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

struct digester {
    XXH3_state_t *state;
    uint64_t size;
};

static void free_state(void *state) {
    XXH3_freeState(state);
}

struct digester *open_digester(void) {
    struct digester *digester = allocate_zeroed(sizeof *digester);
    digester->state = hold(XXH3_createState(), free_state);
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
        let_go(digester->state);
    release(digester);
}

struct digest digest_of_file(const char *path) {
    struct digester *digester = open_digester();
    int fd = hold_descriptor(open(path, O_RDONLY | O_CLOEXEC));
    char bytes[1 << 16];
    for (ssize_t got = 1; got != 0; die_if_stopped()) {
        got = fd < 0 ? -1 : read(fd, bytes, sizeof bytes);
        if (got < 0 && errno != EINTR)
            die_of_errno(path);
        digest_bytes(digester, bytes, got > 0 ? (size_t)got : 0);
    }
    close_descriptor(fd);
    struct digest digest = digest_so_far(digester);
    close_digester(digester);
    return digest;
}
