#include "output/packing.h"

#include "common/buffer.h"
#include "common/messages.h"

#include <string.h>

/* A packer's choices can depend on how much it is given at once, so that is always the same. */
enum { BLOCK_BYTES = 256 << 10 };

struct packing {
    int fd;
    const char *name;
    const struct coder *packer; /* NULL for plain text */
    void *state;
    struct digester *digester;
    size_t text_size;
    uint8_t text[BLOCK_BYTES], packed[BLOCK_BYTES];
};

struct packing *open_packing(int fd, const char *name, const struct compression *compression,
                             unsigned threads) {
    struct packing *packing = allocate_zeroed(sizeof *packing);
    packing->fd = fd;
    packing->name = name;
    packing->digester = open_digester();
    const struct codec *codec = compression ? codec_of(compression) : NULL;
    if (codec) {
        packing->packer = &codec->packer;
        packing->state = codec->packer.open(threads);
    }
    return packing;
}

static void write_stored(const struct packing *packing, const void *bytes, size_t size) {
    digest_bytes(packing->digester, bytes, size);
    require(write_all(packing->fd, bytes, size) == size, packing->name);
}

static void pack_block(struct packing *packing, bool is_last) {
    struct flow flow = {.in = packing->text, .in_size = packing->text_size, .is_last = is_last};
    enum step_result result = STEP_GOES_ON;
    while (is_last ? result != STEP_ENDS_MEMBER : flow.in_size > 0) {
        flow.out = packing->packed;
        flow.out_size = BLOCK_BYTES;
        result = packing->packer->step(packing->state, &flow);
        die_if_out_of_memory(result == STEP_LACKS_MEMORY);
        if (result == STEP_MEETS_DAMAGE)
            die("%s: the compression library failed", packing->name);
        write_stored(packing, packing->packed, BLOCK_BYTES - flow.out_size);
    }
    packing->text_size = 0;
}

void write_packed(struct packing *packing, const char *text, size_t size) {
    if (!packing->packer) {
        write_stored(packing, text, size);
        return;
    }
    for (size_t done = 0; done < size;) {
        size_t room = BLOCK_BYTES - packing->text_size,
               taken = size - done < room ? size - done : room;
        memcpy(packing->text + packing->text_size, text + done, taken);
        packing->text_size += taken;
        done += taken;
        if (packing->text_size == BLOCK_BYTES)
            pack_block(packing, false);
    }
}

struct digest finish_packing(struct packing *packing) {
    if (packing->packer)
        pack_block(packing, true);
    return digest_so_far(packing->digester);
}

void close_packing(struct packing *packing) {
    let_go(packing->state);
    close_digester(packing->digester);
    release(packing);
}
