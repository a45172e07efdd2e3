/* export writes a set for another program. */
#include "backends/backend.h"
#include "backends/local/opening.h"
#include "backends/local/saving.h"
#include "backends/status.h"
#include "common/paths.h"
#include "common/streams.h"
#include "options/command.h"
#include "terminal/terminal.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static ptrdiff_t write_file(void *file, const void *buffer, size_t size) {
    return fwrite(buffer, 1, size, file) == size ? (ptrdiff_t)size : -1;
}

/* The library finds the obstacle. This says it in terms of the tool's options. */
static void check_fits(struct opened_set opened, const char *path, const bitsift_format *format) {
    const char *obstacle = bitsift_export_obstacle(opened.set, format);
    if (!obstacle)
        return;
    if (strcmp(obstacle, "range") == 0)
        die("%s: %s ends at 2^%u - 1 and this bitmap goes higher; use --to roaring64, or 'bitsift "
            "list'",
            path, format->noun, format->value_bits);
    if (format->value_bits)
        die("%s: only a bitmap can become %s; create the set with --bitmap", path, format->noun);
    if (strcmp(obstacle, "structure") == 0)
        die("%s: Guava has only the classic layout, and a set with %s cannot be converted; rebuild "
            "it from its keys with 'bitsift create --layout classic'",
            path, bitsift_words_for(opened.info.structure)->trait);
    if (strcmp(obstacle, "stages") == 0)
        die("%s: has grown since its import, and Guava has no stages; import it again with "
            "--no-grow, and add the later keys with --overfill",
            path);
    if (strcmp(obstacle, "allowed") == 0)
        die("%s: Guava has no allowlist, so its keys would be found again; save them with 'bitsift "
            "allow --list', take them off with 'bitsift allow --remove', and check them in Java",
            path);
    bool is_case = strcmp(obstacle, "ignore_case") == 0;
    die("%s: Guava does not apply %s%s, and so would deny keys that the set has; create the set "
        "without that, from keys that are spelled as Java will look them up",
        path, is_case ? "--ignore-case" : "--keys ",
        is_case ? "" : bitsift_key_kind_name(opened.info.keys));
}

/* Whether to write into what the path names, rather than put a new file in its place. */
static bool is_stream(const char *path, const struct job *job) {
    struct stat status;
    return is_standard_stream(path) || (stat(path, &status) == 0 && !S_ISREG(status.st_mode)) ||
           (names_descriptor(path) && GIVEN(job, FORCE));
}

static void export_to_stream(const bitsift_set *set, const char *path,
                             bitsift_exporter *write_set) {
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
static void export_to_file(const bitsift_set *set, const char *path, bitsift_exporter *write_set,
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

static void export_to_string(const bitsift_set *set, const char *name, bitsift_exporter *write_set,
                             const struct job *job) {
    struct buffer string = {0};
    reserve(&string, 0);
    require_success(
        write_set(set, guarded_stream((bitsift_stream){.write = write_buffer, .context = &string})),
        name);
    backend_for(name)->set_string(name, (bitsift_key){string.bytes, string.size},
                                  GIVEN(job, FORCE));
}

static int run(const struct job *job) {
    const char *from = job->operands[0], *to = job->operands[1];

    if (!GIVEN(job, TO))
        die("export needs --to " EXPORT_FORMAT_NAMES);
    if (are_one_file(from, to))
        die("%s is both the input and the output; write to another file", from);
    struct opened_set opened = open_set(from, job, BITSIFT_SHARED);
    bitsift_set *set = opened.set;
    /* All refusals come before the output is opened. Measuring reads every bit, and so finds any
     * damage. */
    check_fits(opened, from, &bitsift_formats[job->exchange_format]);
    double fill, rate;
    require_success(bitsift_measure(set, &fill, &rate), from);

    bitsift_exporter *write_set = bitsift_formats[job->exchange_format].write;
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
