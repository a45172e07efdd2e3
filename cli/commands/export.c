/* export writes a set for another program. */
#include "backends/backend.h"
#include "backends/local/opening.h"
#include "backends/local/saving.h"
#include "backends/status.h"
#include "common/abilities.h"
#include "common/paths.h"
#include "options/command.h"
#include "terminal/terminal.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static ptrdiff_t write_file(void *file, const void *buffer, size_t size) {
    return fwrite(buffer, 1, size, file) == size ? (ptrdiff_t)size : -1;
}

static void check_fits_bitmap(bitsift_set *set, const char *path, const struct exchange *format) {
    const bitsift_bitmap *bitmap = bitsift_bitmap_of(set);
    if (!bitmap)
        die("%s: only a bitmap can become %s; create the set with --bitmap", path, format->noun);
    if (bitsift_bitmap_length(bitmap) > UINT64_C(1) << format->value_bits)
        die("%s: %s ends at 2^%u - 1 and this bitmap goes higher; use --to roaring64, or 'bitsift "
            "list'",
            path, format->noun, format->value_bits);
}

static void check_fits_guava(bitsift_info info, const char *path) {
    if (!has_abilities(info.structure, BITSIFT_MATCHES_GUAVA)) {
        const char *name = bitsift_structure_name(info.structure);
        struct phrase cause;
        if (has_abilities(info.structure, BITSIFT_HAS_RATE))
            snprintf(cause.text, sizeof cause.text, "a %s filter cannot be converted", name);
        else
            snprintf(cause.text, sizeof cause.text, "this is a %s", name);
        die("%s: Guava has only the classic layout, and %s; rebuild it from its keys with 'bitsift "
            "create --layout classic'",
            path, cause.text);
    }
    if (info.allowed)
        die("%s: Guava has no allowlist, so its keys would be found again; save them with 'bitsift "
            "allow --list', take them off with 'bitsift allow --remove', and check them in Java",
            path);
    bool is_text = info.keys == BITSIFT_KEYS_TEXT;
    if (is_text ? info.flags & BITSIFT_IGNORE_CASE : info.keys != BITSIFT_KEYS_INT)
        die("%s: Guava does not apply %s%s, and so would deny keys that the set has; create the "
            "set "
            "without that, from keys that are spelled as Java will look them up",
            path, is_text ? "--ignore-case" : "--keys ",
            is_text ? "" : bitsift_key_kind_name(info.keys));
}

/* Whether to write into what the path names, rather than put a new file in its place. */
static bool is_stream(const char *path, const struct job *job) {
    struct stat status;
    return is_standard_stream(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) ||
           (names_descriptor(path) && GIVEN(job, FORCE));
}

static void export_to_stream(const bitsift_set *set, const char *path, exporter *write_set) {
    FILE *out = is_standard_stream(path) ? stdout : fopen(path, "wb");
    if (!out)
        die("%s: %s", path, explain_status(BITSIFT_ERROR_IO));
    bitsift_status status = write_set(set, &(bitsift_stream){.write = write_file, .context = out});
    if (out == stdout)
        flush_output();
    else if (fclose(out) != 0)
        status = BITSIFT_ERROR_IO;
    require_success(status, path);
}

/* The library takes a link that leads nowhere for a disk that is not mounted, and refuses it. An
 * export makes the file that the link names. */
static void export_to_file(const bitsift_set *set, const char *path, exporter *write_set,
                           const struct job *job) {
    struct path followed;
    bool may_replace = GIVEN(job, FORCE);
    const char *source = job->operands[0];
    bitsift_status status =
        derive_file(set, may_replace ? follow_dangling_link(path, &followed) : path, may_replace,
                    write_set, &source, 1);
    if (status == BITSIFT_ERROR_EXISTS && holds_a_set(path))
        die("%s: already exists and is a bitsift set, which export does not write; name another "
            "file",
            path);
    require_success(status, path);
}

static ptrdiff_t write_buffer(void *buffer, const void *bytes, size_t size) {
    append(buffer, bytes, size);
    return (ptrdiff_t)size;
}

static void export_to_string(const bitsift_set *set, const char *name, exporter *write_set,
                             const struct job *job) {
    struct buffer string = {0};
    reserve(&string, 0);
    require_success(write_set(set, &(bitsift_stream){.write = write_buffer, .context = &string}),
                    name);
    backend_for(name)->set_string(name, (bitsift_key){string.bytes, string.size},
                                  GIVEN(job, FORCE));
}

static int run(const struct job *job) {
    const char *from = job->operands[0], *to = job->operands[1];
    bool is_guava = job->exchange_format == FORMAT_GUAVA;
    if (!GIVEN(job, TO))
        die("export needs --to " EXPORT_FORMAT_NAMES);
    if (are_one_file(from, to))
        die("%s is both the input and the output; write to another file", from);
    struct opened_set opened = open_set(from, job, BITSIFT_SHARED);
    bitsift_set *set = opened.set;
    /* All refusals come before the output is opened. Measuring reads every bit, and so finds any
     * damage. */
    if (is_guava)
        check_fits_guava(opened.info, from);
    else
        check_fits_bitmap(set, from, &exchanges[job->exchange_format]);
    double fill, rate;
    require_success(bitsift_measure(set, &fill, &rate), from);

    exporter *write_set = exchanges[job->exchange_format].export;
    if (backend_for(to)->set_string)
        export_to_string(set, to, write_set, job);
    else if (is_stream(to, job))
        export_to_stream(set, to, write_set);
    else
        export_to_file(set, to, write_set, job);

    return 0;
}

const struct command export_command = {
    .name = "export",
    .operands = "--to FORMAT SET OUT",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Write a set for Guava, BitSet, Roaring or Redis",
    .details = "Guava needs the classic layout, and the other formats need a bitmap. OUT may be a\n"
               "key's redis:// address.\n",
    .examples = "bitsift export --to guava users.bsf users.bin\n"
                "bitsift export --to roaring64 ids.bsf ids.bin\n"
                "bitsift export --to redis-bitmap ids.bsf redis://localhost/active\n",
    .options = OPTION(TO) | OPTION(FORCE),
    .run = run,
};
