/* import makes a set from a file that Java wrote. */
#include "args/command.h"
#include "backends/local/opening.h"
#include "backends/local/saving.h"
#include "backends/set_options.h"
#include "backends/status.h"
#include "common/paths.h"

#include <stdio.h>
#include <string.h>

struct java_file {
    FILE *stream;
    uint8_t start[16]; /* its first bytes, since a pipe cannot be read again */
    size_t start_size;
};

static ptrdiff_t read_java_file(void *context, void *buffer, size_t size) {
    struct java_file *file = context;
    size_t got = fread(buffer, 1, size, file->stream);
    for (size_t i = 0; i < got && file->start_size < sizeof file->start; i++)
        file->start[file->start_size++] = ((uint8_t *)buffer)[i];
    return ferror(file->stream) ? -1 : (ptrdiff_t)got;
}

static bool has_at(const struct java_file *file, size_t offset, const char *bytes, size_t size) {
    return offset + size <= file->start_size && !memcmp(file->start + offset, bytes, size);
}

/* A 32-bit Roaring bitmap starts with 12346 in four bytes or, if it has runs, 12347 in two. */
static bool has_roaring_cookie(const struct java_file *file, size_t offset) {
    return has_at(file, offset, "\x3a\x30\0\0", 4) || has_at(file, offset, "\x3b\x30", 2);
}

/* Any bytes are a BitSet, so this can only be a guess. A 64-bit file has a count and a 32-bit key
 * before its first bitmap: eight bytes of count, or in Java's older form a flag and four. */
static bool looks_like_roaring(const struct java_file *file) {
    return has_roaring_cookie(file, 0) ||
           (has_at(file, 4, "\0\0\0\0", 4) && has_roaring_cookie(file, 12)) ||
           (file->start[0] <= 1 && has_roaring_cookie(file, 9));
}

static void check_import_options(const struct arguments *arguments) {
    bool is_guava = arguments->exchange_format == FORMAT_GUAVA;
    if (!GIVEN(arguments, FROM))
        die("import needs --from guava or --from bitset");
    if (is_guava && !GIVEN(arguments, FUNNEL))
        die("import --from guava needs --funnel utf8, bytes, chars, int or long: the file does not "
            "say which one the Java code uses, and the wrong one gives wrong answers");
    if (!is_guava &&
        arguments->given & (OPTION(FUNNEL) | OPTION(CAPACITY) | OPTION(ERROR_RATE) | OPTION(KEYS)))
        die("--funnel, --keys, -n and -p do not apply to --from bitset");
    if (GIVEN(arguments, CAPACITY) && GIVEN(arguments, ERROR_RATE))
        die("give -n or -p but not both: with the file's size, either decides the other");
}

static void require_guava_filter(bitsift_status status, FILE *in, const char *name) {
    if (status == BITSIFT_ERROR_FORMAT)
        die("%s: not a file from Guava's BloomFilter.writeTo; one from an ObjectOutputStream has "
            "to be read in Java and written again that way",
            name);
    if (status == BITSIFT_ERROR_DAMAGED)
        die("%s: holds less than its header claims, so it is cut short or not a Guava filter",
            name);
    if (status == BITSIFT_ERROR_ARGUMENT)
        refuse_funnel();
    if (status == BITSIFT_OK && fgetc(in) != EOF)
        die("%s: more data follows the filter; if it holds several, import each on its own", name);
}

static int run(const struct arguments *arguments) {
    const char *from = arguments->operands[0], *to = arguments->operands[1];
    bool is_guava = arguments->exchange_format == FORMAT_GUAVA;
    check_import_options(arguments);
    check_can_save(to, GIVEN(arguments, FORCE));
    struct lists input = lists_at(&from, 1, arguments->syntax);
    refuse_to_write_a_list(&input, to);
    FILE *in = is_standard_stream(from) ? stdin : fopen(from, "rb");
    if (!in)
        die("%s: %s", from, explain_status(BITSIFT_ERROR_IO));

    struct java_file file = {.stream = in};
    bitsift_stream stream = {.read = read_java_file, .context = &file, .length = input.bytes};
    bitsift_set *set;
    bitsift_status status;
    if (is_guava) {
        status = bitsift_import_guava(&stream, &arguments->set, &set);
        require_guava_filter(status, in, list_name(from));
    } else {
        status = bitsift_import_bitset(&stream, &arguments->set, &set);
    }
    require_success(status, list_name(from));
    fclose(in);
    if (!is_guava && looks_like_roaring(&file))
        warning("%s: starts as a Roaring bitmap does, and if it is one, its values come out wrong; "
                "print them as a list, for 'bitsift create --bitmap'",
                list_name(from));
    save_set(set, to, GIVEN(arguments, FORCE));
    warn_if_overfilled(describe_set(set), to);
    bitsift_free(set);
    return 0;
}

const struct command import_command = {
    .name = "import",
    .operands = "--from FORMAT IN SET",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Make a set from a Guava filter or a BitSet",
    .details =
        "IN holds the bytes of BloomFilter.writeTo or of BitSet.toByteArray. Guava's file has\n"
        "no capacity: -n or -p says when the filter counts as full.\n",
    .examples = "bitsift import --from guava --funnel utf8 users.bin users.bsf\n"
                "bitsift import --from bitset ids.bin ids.bsf\n",
    .options = OPTION(FROM) | OPTION(FUNNEL) | OPTION(FORCE) | OPTION(CAPACITY) |
               OPTION(ERROR_RATE) | OPTION(MEMORY) | OPTION(KEYS),
    .run = run,
};
