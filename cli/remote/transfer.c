/* Whole sets to and from a server, in the chunks of BF.SCANDUMP and BF.LOADCHUNK. */
#include "remote/session.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 20 }; /* the least that a server can be set to accept */

struct transfer {
    struct remote *remote;
    long long iterator;
    const redisReply *chunk;
    size_t used;
    struct buffer pending;
};

static void fetch_chunk(struct transfer *transfer) {
    struct remote *remote = transfer->remote;
    char iterator[24];
    snprintf(iterator, sizeof iterator, "%lld", transfer->iterator);
    const redisReply *reply = ask(remote, NULL, "BF.SCANDUMP", &remote->key, iterator, NULL);
    transfer->chunk =
        expect(remote, reply->elements == 2 ? reply->element[1] : NULL, REDIS_REPLY_STRING);
    transfer->iterator = reply->element[0]->integer;
    transfer->used = 0;
}

static ptrdiff_t read_chunks(void *context, void *buffer, size_t size) {
    struct transfer *transfer = context;
    if (transfer->used == transfer->chunk->len && transfer->iterator)
        fetch_chunk(transfer);
    size_t left = transfer->chunk->len - transfer->used;
    size = size < left ? size : left;
    memcpy(buffer, transfer->chunk->str + transfer->used, size);
    transfer->used += size;
    return (ptrdiff_t)size;
}

bitsift_set *remote_download(const char *address) {
    struct transfer transfer = {.remote = remote_open(address, NULL)};
    if (transfer.remote->is_sharded)
        die("%s: each shard is a filter of its own, and they cannot become one; copy the shards' "
            "keys, which start with %s, one by one",
            address, transfer.remote->key.name);
    struct dump_header header = {0};
    fetch_chunk(&transfer);
    read_chunks(&transfer, &header, sizeof header);
    bitsift_stream stream = {.read = read_chunks, .context = &transfer, .length = header.total};
    bitsift_set *set;
    bitsift_status status = bitsift_load(&stream, NULL, &set);
    if (status < 0)
        die("%s: %s", address,
            status == BITSIFT_ERROR_DAMAGED ? "the set changed during the copy"
                                            : bitsift_status_text(status));
    remote_close(transfer.remote);
    return set;
}

static void send_chunk(struct transfer *transfer, const void *bytes, size_t size) {
    struct remote *remote = transfer->remote;
    char iterator[24];
    int digits = snprintf(iterator, sizeof iterator, "%lld", ++transfer->iterator);
    begin_request(&remote->request, "BF.LOADCHUNK", &remote->draft, 2);
    add_argument(&remote->request, iterator, (size_t)digits);
    add_argument(&remote->request, bytes, size);
    await_reply(remote, NULL);
}

static ptrdiff_t write_chunks(void *context, const void *bytes, size_t size) {
    struct transfer *transfer = context;
    struct buffer *pending = &transfer->pending;
    if (pending->size == CHUNK_BYTES) {
        send_chunk(transfer, pending->bytes, pending->size);
        pending->size = 0;
    }
    size = size < CHUNK_BYTES - pending->size ? size : CHUNK_BYTES - pending->size;
    memcpy(pending->bytes + pending->size, bytes, size);
    pending->size += size;
    return (ptrdiff_t)size;
}

void remote_upload(const bitsift_set *set, const char *address, bool is_forced) {
    struct remote *remote = begin_session(address);
    struct transfer transfer = {.remote = remote};
    const redisReply *there = ask(remote, "", "BITSIFT.INFO", &remote->key, NULL);
    if (there->type == REDIS_REPLY_ERROR && strcmp(there->str, REPLY_NOT_FOUND) != 0 &&
        !(is_forced && (strstr(there->str, "WRONGTYPE") || strstr(there->str, "being loaded"))))
        die("%s: %s", address, explain_reply(remote, &remote->request));
    remote->may_replace = true;
    name_draft(remote);
    struct dump_header header = dump_header_for(bitsift_saved_size(set));
    send_chunk(&transfer, &header, sizeof header);
    expire_later(remote, &remote->draft);
    reserve(&transfer.pending, CHUNK_BYTES);
    bitsift_status status =
        bitsift_save(set, &(bitsift_stream){.write = write_chunks, .context = &transfer});
    if (status < 0)
        die("%s: %s", address, bitsift_status_text(status));
    send_chunk(&transfer, transfer.pending.bytes, transfer.pending.size);
    free(transfer.pending.bytes);
    remote_publish(remote);
    remote_close(remote);
}
