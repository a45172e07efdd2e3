/* import and export: Java's files. */
#include "commands.h"

#include "output.h"
#include "sets.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct source {
    FILE *file;
    uint8_t start[16]; /* its first bytes, since a pipe cannot be read again */
    size_t start_size;
};

static ptrdiff_t read_source(void *context, void *buffer, size_t size) {
    struct source *source = context;
    size_t got = fread(buffer, 1, size, source->file);
    for (size_t i = 0; i < got && source->start_size < sizeof source->start; i++)
        source->start[source->start_size++] = ((uint8_t *)buffer)[i];
    return ferror(source->file) ? -1 : (ptrdiff_t)got;
}

static bool has_at(const struct source *source, size_t offset, const char *bytes, size_t size) {
    return offset + size <= source->start_size && !memcmp(source->start + offset, bytes, size);
}

/* A 32-bit Roaring bitmap starts with 12346 in four bytes or, if it has runs, 12347 in two. */
static bool has_roaring_cookie(const struct source *source, size_t offset) {
    return has_at(source, offset, "\x3a\x30\0\0", 4) || has_at(source, offset, "\x3b\x30", 2);
}

/* Any bytes are a BitSet, so this can only be a guess. A 64-bit file has a count and a 32-bit key
 * before its first bitmap: eight bytes of count, or in Java's older form a flag and four. */
static bool looks_like_roaring(const struct source *source) {
    return has_roaring_cookie(source, 0) ||
           (has_at(source, 4, "\0\0\0\0", 4) && has_roaring_cookie(source, 12)) ||
           (source->start[0] <= 1 && has_roaring_cookie(source, 9));
}

static ptrdiff_t write_file(void *file, const void *buffer, size_t size) {
    return fwrite(buffer, 1, size, file) == size ? (ptrdiff_t)size : -1;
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

static int import(const struct arguments *arguments) {
    const char *from = arguments->operands[0], *to = arguments->operands[1];
    bool is_guava = arguments->exchange_format == FORMAT_GUAVA;
    check_import_options(arguments);
    check_can_save(to, arguments);
    struct lists input = one_list(&from, arguments->format);
    refuse_to_write_a_list(&input, to);
    FILE *in = is_standard_stream(from) ? stdin : fopen(from, "rb");
    require_success(in ? BITSIFT_OK : BITSIFT_ERROR_IO, from);

    struct source source = {.file = in};
    bitsift_stream stream = {.read = read_source, .context = &source, .length = input.bytes};
    bitsift_set *set;
    bitsift_status status =
        (is_guava ? bitsift_import_guava : bitsift_import_bitset)(&stream, &arguments->set, &set);
    if (is_guava)
        require_guava_filter(status, in, list_name(from));
    require_success(status, list_name(from));
    fclose(in);
    if (!is_guava && looks_like_roaring(&source))
        warning("%s: starts as a Roaring bitmap does, and if it is one, its values come out wrong; "
                "print them as a list, for 'bitsift create --bitmap'",
                list_name(from));
    save_set(set, to, arguments);
    warn_if_overfilled(describe_set(set), to);
    bitsift_free(set);
    return 0;
}

/* Before the output is opened, so that a refusal costs no file. */
static void check_exportable(bitsift_set *set, const char *path, bool is_guava) {
    bitsift_info info = describe_set(set);
    const bitsift_bitmap *bitmap = bitsift_bitmap_of(set);
    if (!is_guava && !bitmap)
        die("%s: only a bitmap can become a BitSet; create the set with --bitmap", path);
    if (!is_guava && bitsift_bitmap_length(bitmap) > (uint64_t)INT32_MAX + 1)
        die("%s: a BitSet ends at 2^31 - 1 and this bitmap goes higher; use 'bitsift list'", path);
    if (!is_guava)
        return;
    if (info.structure != BITSIFT_CLASSIC)
        die("%s: Guava has only the classic layout, and %s; rebuild it from its keys with 'bitsift "
            "create --layout classic'",
            path, bitmap ? "this is a bitmap" : "a blocked filter cannot be converted");
    if (info.allowed)
        die("%s: Guava has no allowlist, so its keys would be found again; save them with 'bitsift "
            "allow --list', take them off with 'bitsift allow --remove', and check them in Java",
            path);
    if (info.keys != BITSIFT_KEYS_TEXT && info.keys != BITSIFT_KEYS_INT)
        warning("%s: Guava will find only keys in the normal form of --keys %s", path,
                bitsift_key_kind_name(info.keys));
}

typedef bitsift_status exporter(const bitsift_set *set, const bitsift_stream *stream);

/* Whoever passed a descriptor expects the bytes in it, and not in a new file under its name. */
static bool is_stream(const char *path, const struct arguments *arguments) {
    struct stat status;
    bool names_descriptor = !strcmp(path, "/dev/stdout") || !strcmp(path, "/dev/stderr") ||
                            strstr(path, "/dev/fd/") == path || strstr(path, "/proc/") == path;
    return is_standard_stream(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) ||
           (names_descriptor && GIVEN(arguments, FORCE));
}

static void export_to_stream(const bitsift_set *set, const char *path, exporter *write_set) {
    FILE *out = is_standard_stream(path) ? stdout : fopen(path, "wb");
    require_success(out ? BITSIFT_OK : BITSIFT_ERROR_IO, path);
    bitsift_status status = write_set(set, &(bitsift_stream){.write = write_file, .context = out});
    if (out == stdout)
        flush_output();
    else if (fclose(out) != 0)
        status = BITSIFT_ERROR_IO;
    require_success(status, path);
}

/* The library takes a link that leads nowhere for a disk that is not mounted, and refuses it. An
 * export makes the file that the link names, as a shell's redirection would. */
static const char *follow_dangling_link(const char *path, char followed[PATH_MAX]) {
    if (access(path, F_OK) == 0 || errno != ENOENT ||
        snprintf(followed, PATH_MAX, "%s", path) >= PATH_MAX)
        return path;
    char target[PATH_MAX];
    for (ssize_t size; (size = readlink(followed, target, sizeof target)) > 0;) {
        char *slash = strrchr(followed, '/'),
             *name = slash && target[0] != '/' ? slash + 1 : followed;
        if (size >= followed + PATH_MAX - name)
            return path;
        memcpy(name, target, (size_t)size);
        name[size] = '\0';
    }
    return followed;
}

static void export_to_file(const bitsift_set *set, const char *path, exporter *write_set,
                           const struct arguments *arguments) {
    char followed[PATH_MAX];
    bitsift_status status = GIVEN(arguments, FORCE)
                                ? bitsift_export_file(set, follow_dangling_link(path, followed),
                                                      BITSIFT_REPLACE, write_set)
                                : bitsift_export_file(set, path, 0, write_set);
    if (status == BITSIFT_ERROR_EXISTS && holds_a_set(path))
        die("%s: already exists and is a bitsift set, which export does not write; name another "
            "file",
            path);
    require_success(status, path);
}

static int export(const struct arguments *arguments) {
    const char *from = arguments->operands[0], *to = arguments->operands[1];
    bool is_guava = arguments->exchange_format == FORMAT_GUAVA;
    if (!GIVEN(arguments, TO))
        die("export needs --to guava or --to bitset");
    if (are_one_file(from, to))
        die("%s is both the input and the output; write to another file", from);
    bitsift_set *set = open_set(from, arguments, BITSIFT_SHARED);
    check_exportable(set, from, is_guava);
    double fill, rate;
    require_success(bitsift_measure(set, &fill, &rate), from); /* finds damage before any output */

    exporter *write_set = is_guava ? bitsift_export_guava : bitsift_export_bitset;
    if (is_stream(to, arguments))
        export_to_stream(set, to, write_set);
    else
        export_to_file(set, to, write_set, arguments);
    bitsift_free(set);
    return 0;
}

const struct command import_command = {
    "import",
    "--from FORMAT IN SET",
    "Make a set from a Guava filter or a BitSet",
    "IN holds the bytes of BloomFilter.writeTo or of BitSet.toByteArray. Guava's file has\n"
    "no capacity: -n or -p says when the filter counts as full.\n"
    "\n"
    "Examples:\n"
    "  bitsift import --from guava --funnel utf8 users.bin users.bsf\n"
    "  bitsift import --from bitset ids.bin ids.bsf\n",
    OPTION(FROM) | OPTION(FUNNEL) | OPTION(FORCE) | OPTION(CAPACITY) | OPTION(ERROR_RATE) |
        OPTION(MEMORY) | OPTION(KEYS),
    2,
    2,
    import,
};

const struct command export_command = {
    "export",
    "--to FORMAT SET OUT",
    "Write a set as a Guava filter or a BitSet",
    "OUT is for BloomFilter.readFrom or BitSet.valueOf. Guava needs the classic layout.\n"
    "\n"
    "Examples:\n"
    "  bitsift export --to guava users.bsf users.bin\n"
    "  bitsift export --to bitset ids.bsf ids.bin\n",
    OPTION(TO) | OPTION(FORCE),
    2,
    2,
    export,
};
