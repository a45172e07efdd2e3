/* import makes a set from what another program wrote. */
#include "backends/backend.h"
#include "backends/local/opening.h"
#include "backends/local/saving.h"
#include "backends/set_options.h"
#include "backends/status.h"
#include "commands/rebuilding.h"
#include "commands/redisbloom_file.h"
#include "common/abilities.h"
#include "common/memory.h"
#include "common/paths.h"
#include "options/command.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* It keeps its first bytes and its last, since a pipe cannot be read again. */
struct input {
    const char *name;
    FILE *file; /* or NULL for a server's string */
    struct buffer string;
    bitsift_stream stream;
    uint8_t start[16], last;
    size_t size; /* so far */
};

static ptrdiff_t read_input(void *context, void *buffer, size_t size) {
    struct input *input = context;
    const uint8_t *bytes = buffer;
    if (input->file) {
        size = fread(buffer, 1, size, input->file);
    } else {
        size = smaller(size, input->string.size - input->size);
        memcpy(buffer, input->string.bytes + input->size, size);
    }
    for (size_t i = 0; i < size && input->size + i < sizeof input->start; i++)
        input->start[input->size + i] = bytes[i];
    input->size += size;
    if (size)
        input->last = bytes[size - 1];
    return input->file && ferror(input->file) ? -1 : (ptrdiff_t)size;
}

static void open_input(struct input *input, const char *from, const char *to,
                       const struct job *job) {
    *input =
        (struct input){.name = list_name(from), .stream = {.read = read_input, .context = input}};
    const struct backend *backend = backend_for(from);
    if (backend->get_string) {
        input->string = backend->get_string(from);
        input->stream.length = input->string.size;
        return;
    }
    struct lists lists = lists_at(&from, 1, job->syntax);
    refuse_to_write_a_list(&lists, to);
    input->stream.length = lists.bytes;
    input->file = is_standard_stream(from) ? stdin : fopen(from, "rb");
    if (!input->file)
        die("%s: %s", from, explain_status(BITSIFT_ERROR_IO));
}

/* Says whether there were more bytes. */
static bool read_on(struct input *input) {
    uint8_t bytes[sizeof input->start];
    return read_input(input, bytes, sizeof bytes) > 0;
}

static bool has_at(const struct input *input, size_t offset, const char *bytes, size_t size) {
    return offset + size <= input->size && !memcmp(input->start + offset, bytes, size);
}

/* A 32-bit Roaring bitmap starts with 12346 in four bytes or, if it has runs, 12347 in two. */
static bool has_roaring_cookie(const struct input *input, size_t offset) {
    return has_at(input, offset, "\x3a\x30\0\0", 4) || has_at(input, offset, "\x3b\x30", 2);
}

/* What to do if the input looks like a Roaring bitmap, or else NULL. A 64-bit file has a count and
 * a 32-bit key before its first bitmap: eight bytes of count, or in Java's older form a flag and
 * four. */
static const char *advice_for_roaring(const struct input *input) {
    if (has_roaring_cookie(input, 0))
        return "use --from roaring";
    if (has_at(input, 4, "\0\0\0\0", 4) && has_roaring_cookie(input, 12))
        return "use --from roaring64";
    if (input->start[0] <= 1 && has_roaring_cookie(input, 9))
        return "have Java write it with SERIALIZATION_MODE_PORTABLE, and use --from roaring64";
    return NULL;
}

static const char *advice_for_start(const struct input *input) {
    return advice_for_other_file(input->start, smaller(input->size, sizeof input->start));
}

static void check_import_options(const struct job *job) {
    bool is_guava = job->exchange_format == BITSIFT_GUAVA_FORMAT;
    if (!GIVEN(job, FROM))
        die("import needs --from " IMPORT_FORMAT_NAMES);
    if (is_guava && !GIVEN(job, FUNNEL))
        die("import --from guava needs --funnel utf8, bytes, chars, int or long: the file does not "
            "say which one the Java code uses, and the wrong one gives wrong answers");
    if (GIVEN(job, NO_GROW) && !is_guava)
        die("--no-grow needs --from guava");
    bool is_redisbloom = job->exchange_format == BITSIFT_REDISBLOOM_FORMAT;
    if (GIVEN(job, FILTER) && !is_redisbloom)
        die("--filter needs --from redisbloom");
    if (is_redisbloom) {
        if (GIVEN(job, FUNNEL) || job->set.keys != BITSIFT_KEYS_TEXT)
            die("--funnel and --keys do not apply to --from redisbloom, as RedisBloom took its "
                "keys byte for byte");
        return;
    }
    if (!is_guava &&
        job->given & (OPTION(FUNNEL) | OPTION(CAPACITY) | OPTION(ERROR_RATE) | OPTION(KEYS)))
        die("--funnel, --keys, -n and -p do not apply to --from %s",
            bitsift_formats[job->exchange_format].name);
    if (GIVEN(job, CAPACITY) && GIVEN(job, ERROR_RATE))
        die("give -n or -p but not both: with the file's size, either decides the other");
}

static void require_guava_filter(bitsift_status status, struct input *input) {
    const char *name = input->name;
    if (status == BITSIFT_ERROR_FORMAT)
        die("%s: not a file from Guava's BloomFilter.writeTo; one from an ObjectOutputStream has "
            "to be read in Java and written again that way",
            name);
    if (status == BITSIFT_ERROR_DAMAGED)
        die("%s: holds less than its header claims, so it is cut short or not a Guava filter",
            name);
    if (status == BITSIFT_ERROR_ARGUMENT)
        refuse_funnel();
    if (status == BITSIFT_OK && read_on(input))
        die("%s: more data follows the filter; if it holds several, import each on its own", name);
}

static void require_roaring(bitsift_status status, struct input *input, const char *noun) {
    if (status == BITSIFT_ERROR_FORMAT) {
        read_on(input);
        const char *advice = advice_for_roaring(input);
        if (!advice)
            advice = advice_for_start(input);
        die("%s: not %s in the portable format%s%s", input->name, noun, advice ? "; " : "",
            advice ? advice : "");
    }
    if (status == BITSIFT_ERROR_DAMAGED)
        die("%s: is cut short or damaged, or more follows the bitmap, so it is not %s", input->name,
            noun);
    if (status == BITSIFT_ERROR_RANGE)
        die("%s: has a value of 2^63 or more, which a bitmap cannot hold; that may be a negative "
            "Java long",
            input->name);
}

static void require_plain_bits(bitsift_status status, const struct input *input,
                               enum bitsift_format_number format) {
    if (status == BITSIFT_ERROR_FORMAT) {
        const char *noun = bitsift_formats[format].noun, *advice = advice_for_roaring(input);
        if (advice)
            die("%s: a Roaring bitmap, and not %s; %s", input->name, noun, advice);
        advice = advice_for_start(input);
        if (!advice && has_at(input, 0, "\xac\xed", 2))
            advice = "it is a serialised object, so have Java write the bytes of toByteArray";
        die("%s: not %s; %s", input->name, noun,
            advice ? advice : "it is a Bloom filter, so use --from guava or --from redisbloom");
    }
    /* A real string may end in that byte too. A zero byte after it changes no value. */
    if (status == BITSIFT_OK && format == BITSIFT_REDIS_BITMAP_FORMAT && input->file &&
        input->last == '\n')
        die("%s: ends in a newline, which redis-cli adds, and which would give the false values "
            "%zu "
            "and %zu; give the key's redis:// address in place of the file or, if those values are "
            "real, append a zero byte",
            input->name, 8 * input->size - 4, 8 * input->size - 2);
}

static bitsift_set *import_bytes(const char *from, const char *to, const struct old_set *old,
                                 const struct job *job) {
    enum bitsift_format_number format = job->exchange_format;
    struct input input;
    open_input(&input, from, to, job);
    bitsift_set *set;
    bitsift_status status = bitsift_formats[format].read(&input.stream, &job->set, &set);
    hold_set(set);
    if (format == BITSIFT_GUAVA_FORMAT)
        require_guava_filter(status, &input);
    else if (format == BITSIFT_ROARING_FORMAT || format == BITSIFT_ROARING64_FORMAT)
        require_roaring(status, &input, bitsift_formats[format].noun);
    else
        require_plain_bits(status, &input, format);
    if (status == BITSIFT_ERROR_TOO_LARGE && format != BITSIFT_GUAVA_FORMAT)
        die("%s: the bitmap would pass its memory limit; give a larger --memory", input.name);
    require_success(status, input.name);
    if (input.size == 0 && may_have_keys(old))
        die("%s: is empty, as a failed download is, so %s is left as it was", input.name, to);
    if (input.file)
        fclose(input.file);
    return set;
}

static bitsift_set *import_redisbloom(const char *from, const char *to, const struct job *job) {
    const struct backend *backend = backend_for(from);
    if (backend->import_redisbloom) {
        if (GIVEN(job, FILTER))
            die("--filter is for a file; an address names its filter itself");
        return backend->import_redisbloom(from, &job->set);
    }
    struct input input;
    open_input(&input, from, to, job);
    bitsift_set *set = read_redisbloom_file(input.file, input.stream.length, input.name, job);
    fclose(input.file);
    return set;
}

struct allowing {
    bitsift_set *set;
    struct phrase misfit; /* the first key that the set has refused, or nothing */
};

static bitsift_status keep_allowed(void *context, bitsift_key key) {
    struct allowing *allowing = context;
    if (bitsift_allow(allowing->set, key.data, key.size) < 0 && !allowing->misfit.text[0])
        allowing->misfit = quoted_phrase(key.data, key.size);
    return BITSIFT_OK;
}

static bool require_all_kept(void *context) {
    const struct allowing *allowing = context;
    if (allowing->misfit.text[0])
        die("the new set cannot keep %s, which you allowed; take it off with 'bitsift allow "
            "--remove'",
            allowing->misfit.text);
    return true;
}

/* Without -n or -p, that is how its rate came to be above the usual one for its hashes. */
static void warn_if_guava_overfilled(bitsift_info info, const char *name) {
    if (has_abilities(info.structure, BITSIFT_MATCHES_GUAVA) && !info.is_overfilled &&
        info.count >= info.capacity && info.unchosen_rate > 1.1 * exp2(1.0 - info.hashes))
        warning(
            "%s: is past the size that it was made for, and gives false positives at a rate of %s",
            name, rate_phrase(info.unchosen_rate).text);
}

static int run(const struct job *given) {
    const char *from = given->operands[0], *to = given->operands[1];
    check_import_options(given);
    struct old_set old = recall_saved_set(to, given, NULL, NULL);

    struct job job = *given;
    /* A newer file from the same Java code has the same kind of keys. */
    if (GIVEN(given, FUNNEL) && given->set.funnel == old.info.funnel && !GIVEN(given, KEYS))
        job.set.keys = old.info.keys;
    bitsift_set *set = given->exchange_format == BITSIFT_REDISBLOOM_FORMAT
                           ? import_redisbloom(from, to, &job)
                           : import_bytes(from, to, &old, &job);
    check_can_save(to, GIVEN(given, FORCE));
    save_set(set, to, GIVEN(given, FORCE), from,
             &(struct heir){keep_allowed, require_all_kept, &(struct allowing){.set = set}});
    say_what_was_lost(to, &old);
    warn_if_overfilled(describe_set(set), to);
    warn_if_guava_overfilled(describe_set(set), to);
    return 0;
}

const struct command import_command = {
    .name = "import",
    .operands = "--from FORMAT IN SET",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Make a set from another program's filter or bitmap",
    .details =
        "FORMAT is " IMPORT_FORMAT_NAMES ".\n"
        "IN holds the bytes of BloomFilter.writeTo, of BitSet.toByteArray, of a portable\n"
        "Roaring bitmap, of a string that SETBIT made, or of BF.SCANDUMP. It may be a key's\n"
        "redis:// address. RedisBloom's dump may also come as BF.LOADCHUNK commands.\n"
        "Guava's file has no capacity: -n or -p says when the filter is full, and must grow.\n"
        "By default that is at twice the rate that its number of hashes is best for.\n"
        "With RedisBloom's, -n counts its keys and the new ones, and -p is for the new ones.\n",
    .examples = "bitsift import --from guava --funnel utf8 users.bin users.bsf\n"
                "bitsift import --from roaring ids.bin ids.bsf\n"
                "bitsift import --from redis-bitmap redis://localhost/active ids.bsf\n"
                "bitsift import --from redisbloom redis://localhost/seen seen.bsf\n",
    .options = OPTION(FROM) | OPTION(FILTER) | OPTION(FUNNEL) | OPTION(FORCE) | OPTION(CAPACITY) |
               OPTION(ERROR_RATE) | OPTION(MEMORY) | OPTION(NO_GROW) | OPTION(KEYS),
    .run = run,
};
