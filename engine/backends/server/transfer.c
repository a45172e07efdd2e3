/* Moves a whole set to or from a server. The bytes are those of a set's file, after a short header,
 * and travel in the pieces that the commands SCANDUMP and LOADCHUNK call chunks. A filter of
 * RedisBloom's comes out of a server in the same way. */
#include "backends/server/session.h"

#include "backends/status.h"
#include "common/streams.h"

#include <stdio.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 20 }; /* no server can be set to refuse this much */

struct transfer {
    struct remote *remote;
    bool uses_bf;
    long long iterator;
    const redisReply *chunk;
    size_t used;
    struct buffer pending;
};

/* VERB KEY ITERATOR and, unless they are NULL, the bytes. */
static void write_request(struct transfer *transfer, const char *prefix, const char *verb,
                          struct placed_key *key, const void *bytes, size_t size) {
    struct request *request = &transfer->remote->request;
    char command[32], iterator[24];
    snprintf(command, sizeof command, "%s.%s", prefix, verb);
    int digits = snprintf(iterator, sizeof iterator, "%lld", transfer->iterator);
    begin_request(request, command, key, bytes ? 2 : 1);
    add_argument(request, iterator, (size_t)digits);
    if (bytes)
        add_argument(request, bytes, size);
}

/* Tries BITSIFT.VERB first, because BF.VERB may belong to another module. Falls back on BF.VERB for
 * a user whose ACL allows only that. */
static const redisReply *run_verb(struct transfer *transfer, const char *verb,
                                  struct placed_key *key, const void *bytes, size_t size) {
    struct remote *remote = transfer->remote;
    write_request(transfer, transfer->uses_bf ? "BF" : "BITSIFT", verb, key, bytes, size);
    const redisReply *reply = await_reply(remote, ANY_ERROR);
    if (reply->type != REDIS_REPLY_ERROR)
        return reply;
    bool may_fall_back = !transfer->uses_bf && strstr(reply->str, "NOPERM");
    struct cause cause = cause_of_reply(remote);
    if (!may_fall_back)
        give_up(remote, cause);
    transfer->uses_bf = true;
    write_request(transfer, "BF", verb, key, bytes, size);
    reply = await_reply(remote, ANY_ERROR);
    if (reply->type == REDIS_REPLY_ERROR)
        give_up(remote, cause);
    return reply;
}

static void fetch_chunk(struct transfer *transfer) {
    struct remote *remote = transfer->remote;
    const redisReply *reply = run_verb(transfer, "SCANDUMP", &remote->key, NULL, 0);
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

/* RedisBloom goes on with a dump while the filter changes, and the copy would then lack keys. But
 * each new key also changes the count in the header, which is read again at the end. */
static bitsift_set *download_redisbloom(struct remote *remote, const bitsift_options *options) {
    struct transfer transfer = {.remote = remote, .uses_bf = true};
    struct buffer header = {0};
    fetch_chunk(&transfer);
    append(&header, transfer.chunk->str, transfer.chunk->len);
    bitsift_stream stream = {.read = read_chunks, .context = &transfer};
    bitsift_set *set;
    bitsift_status status = bitsift_import_redisbloom(guarded_stream(stream), options, &set);
    hold_set(set);
    transfer.iterator = 0;
    fetch_chunk(&transfer);
    if (transfer.chunk->len != header.size ||
        memcmp(transfer.chunk->str, header.bytes, header.size) != 0)
        die("%s: the filter changed during the copy; pause its writers", remote->name);
    check_redisbloom_import(status, set, remote->name);

    remote_close(&remote->target);
    return set;
}

static void refuse_cuckoo_filter(const char *address, enum holding holding) {
    if (holding == HOLDS_REDISBLOOM_CUCKOO)
        die("%s: this is a cuckoo filter, whose 8-bit fingerprints cannot go into a fingerprint "
            "table; add its "
            "keys again",
            address);
}

bitsift_set *remote_import_redisbloom(const char *address, const bitsift_options *options) {
    struct remote *remote = begin_session(address);
    enum holding holding = find_holding(remote);
    refuse_cuckoo_filter(address, holding);
    if (holding == HOLDS_NOTHING)
        die("%s: there is no such key", address);
    if (holding == HOLDS_SET)
        die("%s: this is a bitsift set, which needs no import; use 'bitsift copy'", address);
    if (holding == HOLDS_OTHER)
        die("%s: the key does not hold a Bloom filter of RedisBloom's", address);
    return download_redisbloom(remote, options);
}

bitsift_set *remote_download(const char *address, const struct job *job) {
    (void)job;
    struct remote *remote = begin_session(address);
    enum holding holding = find_holding(remote);
    refuse_cuckoo_filter(address, holding);
    if (holding == HOLDS_REDISBLOOM_FILTER)
        return download_redisbloom(remote, NULL);
    if (holding == HOLDS_NOTHING)
        die("%s: there is no such set, and no filter of RedisBloom's", address);
    if (holding == HOLDS_OTHER)
        die("%s: the key holds something other than a bitsift set or a filter of RedisBloom's",
            address);
    learn_set(remote);
    if (remote->is_sharded)
        die("%s: each shard is a filter of its own, and they cannot become one; copy the shards' "
            "keys, such as %s, one by one",
            address, remote->subsets[0].name);
    struct transfer transfer = {.remote = remote};
    struct dump_header header = {0};
    fetch_chunk(&transfer);
    read_chunks(&transfer, &header, sizeof header);
    bitsift_stream stream = {.read = read_chunks, .context = &transfer, .length = header.total};
    bitsift_set *set;
    bitsift_status status = bitsift_load(guarded_stream(stream), NULL, &set);
    if (status < 0)
        die("%s: %s", address,
            status == BITSIFT_ERROR_DAMAGED ? "the set changed during the copy"
                                            : bitsift_status_text(status));
    hold_set(set);
    remote_close(&remote->target);
    return set;
}

static void send_chunk(struct transfer *transfer, const void *bytes, size_t size) {
    transfer->iterator++;
    run_verb(transfer, "LOADCHUNK", &transfer->remote->draft, bytes, size);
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

void remote_upload(const bitsift_set *set, const char *source, const char *address,
                   const struct job *job) {
    (void)source;
    bool is_forced = GIVEN(job, FORCE);
    struct remote *remote = begin_session(address);
    struct transfer transfer = {.remote = remote};
    bool replaces_redisbloom = find_holding(remote) == HOLDS_REDISBLOOM_FILTER;
    if (replaces_redisbloom && !is_forced)
        die("%s: the target holds a filter of RedisBloom's, whose BF.EXISTS would say no to every "
            "key of a set in its place; copy to a new name",
            address);
    remote->may_replace = is_forced;
    remote->replaces_redisbloom = replaces_redisbloom;
    check_can_replace(remote);
    name_draft(remote);
    check_draft_would_stay(remote);
    struct dump_header header = dump_header_for(bitsift_saved_size(set));
    send_chunk(&transfer, &header, sizeof header);
    expire_later(remote, &remote->draft);
    reserve(&transfer.pending, CHUNK_BYTES);
    bitsift_status status = bitsift_save(
        set, guarded_stream((bitsift_stream){.write = write_chunks, .context = &transfer}));
    if (status < 0)
        die("%s: %s", address, bitsift_status_text(status));
    send_chunk(&transfer, transfer.pending.bytes, transfer.pending.size);
    remote_publish(remote, NULL);
    if (replaces_redisbloom)
        warning("%s: RedisBloom's BF.EXISTS now says no to every key there; use BITSIFT.CHECK, or "
                "restart the server without RedisBloom",
                address);
    remote_close(&remote->target);
}
