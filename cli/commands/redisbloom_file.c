#include "commands/redisbloom_file.h"

#include "backends/status.h"
#include "bitsift_protocol.h"
#include "common/memory.h"
#include "common/messages.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A dump cannot start so, as its first eight bytes count its keys. */
static const char command_start[] = "*4\r\n$12\r\nBF.LOADCHUNK\r\n";

enum { START_BYTES = sizeof command_start - 1, MOST_WORD_BYTES = 512 << 20 };

struct dump {
    FILE *file;
    const char *name;
    struct buffer piece; /* a command's chunk, or the first bytes of a file of chunks */
    size_t used;

    /* The rest is for a file of commands. */
    struct buffer filter; /* the name of the one to read */
    bool is_filter_given;
    struct buffer key, iterator;
    uint64_t chunks, bytes_of_bits;
};

static void read_start(struct dump *dump) {
    reserve(&dump->piece, START_BYTES);
    dump->piece.size = fread(dump->piece.bytes, 1, START_BYTES, dump->file);
    if (ferror(dump->file))
        require_success(BITSIFT_ERROR_IO, dump->name);
}

static bool is_at_command(const struct dump *dump) {
    return dump->piece.size == START_BYTES &&
           strncasecmp(dump->piece.bytes, command_start, START_BYTES) == 0;
}

static size_t read_piece(struct dump *dump, void *buffer, size_t size) {
    size = smaller(size, dump->piece.size - dump->used);
    memcpy(buffer, dump->piece.bytes + dump->used, size);
    dump->used += size;
    return size;
}

/* ---- A file of chunks ---- */

static ptrdiff_t read_chunks(void *context, void *buffer, size_t size) {
    struct dump *dump = context;
    if (dump->used < dump->piece.size)
        return (ptrdiff_t)read_piece(dump, buffer, size);
    size = fread(buffer, 1, size, dump->file);
    return ferror(dump->file) ? -1 : (ptrdiff_t)size;
}

/* For the other ways in which people save a key. */
static void refuse_other_file(const struct dump *dump) {
    static const struct {
        const char *start, *content;
    } others[] = {
        {"\x07\x81\x30\x16\xe5", "the reply of DUMP"},
        {"REDIS", "an RDB file"},
        {"1\n", "what redis-cli printed of BF.SCANDUMP"},
        {"*", "commands other than BF.LOADCHUNK"},
    };
    for (size_t i = 0; i < sizeof others / sizeof *others; i++)
        if (starts_with(&dump->piece, others[i].start))
            die("%s: this looks like %s, and not like a dump; give the redis:// address of the "
                "filter in a server that runs RedisBloom",
                dump->name, others[i].content);
    const char *advice = advice_for_other_file(dump->piece.bytes, dump->piece.size);
    if (advice)
        die("%s: %s", dump->name, advice);
}

/* ---- A file of commands ---- */

static _Noreturn void refuse_commands(const struct dump *dump) {
    if (ferror(dump->file))
        require_success(BITSIFT_ERROR_IO, dump->name);
    die("%s: is cut short, or has something other than whole BF.LOADCHUNK commands", dump->name);
}

static void skip(const struct dump *dump, const char *expected) {
    for (; *expected; expected++)
        if (getc(dump->file) != *expected)
            refuse_commands(dump);
}

/* The word ends with a NUL, which its size does not count. */
static void read_word(const struct dump *dump, struct buffer *word) {
    skip(dump, "$");
    size_t size = 0;
    int byte = getc(dump->file);
    for (; isdigit(byte) && size <= MOST_WORD_BYTES; byte = getc(dump->file))
        size = size * 10 + (size_t)(byte - '0');
    if (byte != '\r' || size > MOST_WORD_BYTES)
        refuse_commands(dump);
    skip(dump, "\n");
    reserve(word, size + 1);
    word->size = fread(word->bytes, 1, size, dump->file);
    word->bytes[word->size] = '\0';
    skip(dump, "\r\n");
}

static struct phrase quoted(const struct buffer *word) {
    return quoted_phrase(word->bytes, word->size);
}

static bool is_for_filter(struct dump *dump) {
    const struct buffer *key = &dump->key, *filter = &dump->filter;
    if (!dump->is_filter_given && dump->chunks == 0)
        append(&dump->filter, key->bytes, key->size);
    bool is_same = key->size == filter->size && memcmp(key->bytes, filter->bytes, key->size) == 0;
    if (!is_same && !dump->is_filter_given)
        die("%s: has several filters, such as %s and %s; name one with --filter", dump->name,
            quoted(filter).text, quoted(key).text);
    return is_same;
}

static void require_next_chunk(struct dump *dump) {
    bool is_header = dump->chunks++ == 0;
    if (!is_header)
        dump->bytes_of_bits += dump->piece.size;
    if (strtoull(dump->iterator.bytes, NULL, 10) != redisbloom_iterator(dump->bytes_of_bits))
        die("%s: a chunk of %s is missing, repeated or out of order", dump->name,
            quoted(&dump->filter).text);
}

/* Reads on to the filter's next chunk, from just past the start of a command. At the end of the
 * file it leaves an empty piece. */
static void find_chunk(struct dump *dump) {
    dump->used = 0;
    for (; dump->piece.size > 0; read_start(dump)) {
        if (!is_at_command(dump))
            refuse_commands(dump);
        read_word(dump, &dump->key);
        read_word(dump, &dump->iterator);
        read_word(dump, &dump->piece);
        /* The reply that ends a dump is empty, and some scripts write that out too. */
        if (is_for_filter(dump) && dump->piece.size > 0) {
            require_next_chunk(dump);
            return;
        }
    }
}

static ptrdiff_t read_commands(void *context, void *buffer, size_t size) {
    struct dump *dump = context;
    if (dump->used == dump->piece.size) {
        read_start(dump);
        find_chunk(dump);
    }
    return (ptrdiff_t)read_piece(dump, buffer, size);
}

static void find_header(struct dump *dump, const char *filter) {
    dump->is_filter_given = filter != NULL;
    reserve(&dump->filter, 0);
    if (filter)
        append(&dump->filter, filter, strlen(filter));
    find_chunk(dump);
    if (dump->chunks == 0)
        die("%s: has no filter named %s", dump->name, quoted(&dump->filter).text);
}

/* ---- Either ---- */

bitsift_set *read_redisbloom_file(FILE *file, uint64_t size, const char *name,
                                  const struct job *job) {
    struct dump dump = {.file = file, .name = name};
    read_start(&dump);
    bool has_commands = is_at_command(&dump);
    if (has_commands)
        find_header(&dump, job->filter_name);
    bitsift_stream stream = {
        .read = has_commands ? read_commands : read_chunks, .context = &dump, .length = size};
    bitsift_set *set;
    bitsift_status status = bitsift_import_redisbloom(&stream, &job->set, &set);
    hold_set(set);
    if (status == BITSIFT_ERROR_FORMAT && !has_commands)
        refuse_other_file(&dump);
    check_redisbloom_import(status, set, name);
    if (GIVEN(job, FILTER) && !has_commands)
        die("%s: is the dump of one filter, and has no name for --filter to match", name);
    return set;
}
