/* The commands that tell of a set: plan, info, verify and list. */
#include "commands.h"

#include "output.h"
#include "sets.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* The shortest digits that read back as the same number. */
static struct phrase json_number(double number) {
    struct phrase phrase;
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(phrase.text, sizeof phrase.text, "%.*g", digits, number);
        if (strtod(phrase.text, NULL) == number)
            break;
    }
    return phrase;
}

static const char *json_boolean(bool value) {
    return value ? "true" : "false";
}

static void begin_json(const bitsift_info *info) {
    bool is_bitmap = info->structure == BITSIFT_BITMAP;
    printf("{\"structure\": \"%s\", \"keys\": \"%s\", \"capacity\": %" PRIu64
           ", \"error_rate\": %s, \"bytes\": %" PRIu64,
           is_bitmap ? "bitmap" : "bloom", bitsift_key_kind_name(info->keys),
           is_bitmap ? BITSIFT_BITMAP_MAX + 1 : info->capacity, json_number(info->error_rate).text,
           info->bytes);
    if (info->max_bytes)
        printf(", \"max_bytes\": %" PRIu64, info->max_bytes);
    if (is_bitmap)
        return;
    printf(", \"layout\": \"%s\", \"lines\": %u, \"hashes\": %u, \"seed\": %" PRIu64
           ", \"seed_automatic\": %s, \"grows\": %s",
           layout_name(info->structure), info->lines, info->hashes, info->seed,
           json_boolean(info->seed == BITSIFT_AUTO_SEED),
           json_boolean(!(info->flags & BITSIFT_NO_GROW)));
    if (info->funnel)
        printf(", \"funnel\": \"%s\"", bitsift_funnel_name(info->funnel));
}

static void print_shape(const bitsift_info *info) {
    if (info->structure == BITSIFT_BITMAP)
        printf("structure:   bitmap, exact\n");
    else if (info->structure == BITSIFT_CLASSIC)
        printf("structure:   Bloom filter, classic layout: %s bits, %u hashes, %s funnel\n",
               count_phrase(info->bytes * 8).text, info->hashes, bitsift_funnel_name(info->funnel));
    else
        printf(
            "structure:   Bloom filter, blocked layout: %u cache line%s a key, %u bits in each\n",
            info->lines, info->lines == 1 ? "" : "s", info->hashes / info->lines);
    printf("keys:        %s\n", bitsift_key_kind_name(info->keys));
    printf("memory:      %s (%s bytes", size_phrase(info->bytes).text,
           count_phrase(info->bytes).text);
    if (info->capacity)
        printf(", %.2f bits a key", (double)info->bytes * 8 / (double)info->capacity);
    if (info->max_bytes)
        printf(", capped at %s", size_phrase(info->max_bytes).text);
    printf(")\n");
    if (info->structure == BITSIFT_BITMAP)
        return;
    printf("capacity:    %s%s\n", count_phrase(info->capacity).text,
           info->flags & BITSIFT_NO_GROW ? " (fixed)" : "");
    printf("error rate:  %s\n", rate_phrase(info->error_rate).text);
}

static void print_seed(uint64_t seed) {
    printf("seed:        %" PRIu64 "%s\n", seed, seed == BITSIFT_AUTO_SEED ? " (automatic)" : "");
}

static int plan(const struct arguments *arguments) {
    if (!(arguments->given & (OPTION(CAPACITY) | OPTION(BITS))) &&
        !(GIVEN(arguments, ERROR_RATE) && GIVEN(arguments, MEMORY)))
        die("plan needs -n, or two of -n, -p and -m; for example: bitsift plan -n 1B -p 1%%");
    bitsift_info info = plan_set(&arguments->set);
    double drops = info.expected_drops;
    if (GIVEN(arguments, JSON)) {
        begin_json(&info);
        printf(", \"expected_drops\": %s}\n", json_number(drops).text);
        return 0;
    }
    print_shape(&info);
    if (info.seed == BITSIFT_AUTO_SEED)
        print_seed(info.seed);
    printf("dropped:     %s distinct lines expected, in a dedup that fills it\n",
           mean_phrase(drops).text);
    return 0;
}

static void print_json_state(const struct set_report *found, const bitsift_bitmap *bitmap) {
    const bitsift_info *info = &found->info;
    begin_json(info);
    printf(", \"count\": %" PRIu64 ", \"fill\": %s, \"current_error_rate\": %s", info->count,
           json_number(found->fill).text, json_number(found->error_rate).text);
    printf(", \"count_estimated\": %s", json_boolean(info->is_count_estimated));
    if (bitmap)
        printf(", \"length\": %" PRIu64, bitsift_bitmap_length(bitmap));
    if (info->structure != BITSIFT_BITMAP)
        printf(", \"stages\": %u, \"allowed\": %" PRIu64 ", \"overfilled\": %s, \"old_stages\": %u",
               info->stages, info->allowed, json_boolean(info->is_overfilled), info->old_stages);
    if (found->shards)
        printf(", \"shards\": %zu", found->shards);
    printf("}\n");
}

static void print_old_stages(const bitsift_info *info) {
    bool has_fast_hash =
        info->keys != BITSIFT_KEYS_INT && (info->seed == 0 || info->seed == BITSIFT_AUTO_SEED);
    printf("made by 0.1: %u stage%s%s\n", info->old_stages, info->old_stages == 1 ? "" : "s",
           has_fast_hash ? ", which can miss the rate on structured keys; a rebuild cures that"
                         : "");
}

static void print_state(const struct set_report *found, const bitsift_bitmap *bitmap) {
    const bitsift_info *info = &found->info;
    print_shape(info);
    printf("count:       %s%s\n", count_phrase(info->count).text,
           info->is_count_estimated ? " (estimated)" : "");
    if (bitmap && info->count)
        printf("range:       %" PRIu64 " to %" PRIu64 "\n", bitsift_bitmap_next_set(bitmap, 0),
               bitsift_bitmap_length(bitmap) - 1);
    if (info->structure != BITSIFT_BITMAP) {
        printf("fill:        %.1f%% of the bits\nrate now:    %s\nstages:      %u\n"
               "allowlist:   %s\n",
               found->fill * 100, rate_phrase(found->error_rate).text, info->stages,
               count_phrase(info->allowed).text);
        print_seed(info->seed);
    }
    if (found->shards)
        printf("shards:      %zu\n", found->shards);
    if (info->old_stages)
        print_old_stages(info);
}

static int info(const struct arguments *arguments) {
    struct target target = open_target(arguments->operands[0], arguments, BITSIFT_SHARED);
    struct set_report found = target.remote ? remote_describe(target.remote, true)
                                            : (struct set_report){.info = describe_set(target.set)};
    if (target.set)
        require_success(bitsift_measure(target.set, &found.fill, &found.error_rate), target.name);
    (GIVEN(arguments, JSON) ? print_json_state : print_state)(
        &found, target.set ? bitsift_bitmap_of(target.set) : NULL);
    close_target(target);
    return 0;
}

static int verify(const struct arguments *arguments) {
    const char *path = arguments->operands[0];
    require_file_name(path);
    require_success(bitsift_verify(path), path);
    if (!GIVEN(arguments, QUIET))
        printf("%s: OK\n", path);
    return 0;
}

static int list(const struct arguments *arguments) {
    const char *path = arguments->operands[0];
    bitsift_set *set = open_set(path, arguments, 0);
    if (!bitsift_bitmap_of(set))
        die("%s: a Bloom filter does not keep its keys, so only a bitmap can be listed; "
            "'bitsift allow --list' prints a filter's allowlist",
            path);
    write_values(bitsift_bitmap_of(set), arguments->format.terminator);
    bitsift_free(set);
    return 0;
}

const struct command plan_command = {
    "plan",
    "",
    "Work out a filter's size, rate or capacity",
    "Give two of -n, -p and -m, or -n alone. Allocates nothing.\n"
    "\n"
    "Examples:\n"
    "  bitsift plan -n 1B -p 1%        # how much memory?\n"
    "  bitsift plan -n 1B -m 4GB       # what rate?\n"
    "  bitsift plan -p 1e-6 -m 512MiB  # how many keys?\n",
    (SET_OPTIONS & ~OPTION(BITMAP)) | OPTION(JSON),
    0,
    0,
    plan,
};

const struct command info_command = {
    "info",
    "SET",
    "Show a set's parameters, fill and present error rate",
    "Example:\n"
    "  bitsift info --json seen.bsf\n",
    OPTION(JSON),
    1,
    1,
    info,
};

const struct command verify_command = {
    "verify",
    "SET",
    "Check every checksum in a set",
    "Exits with 2 if the set is damaged.\n"
    "\n"
    "Example:\n"
    "  bitsift verify seen.bsf\n",
    0,
    1,
    1,
    verify,
};

const struct command list_command = {
    "list",
    "SET",
    "Print a bitmap's values, ascending",
    "Example:\n"
    "  bitsift list ids.bsf | head\n",
    OPTION(NULL),
    1,
    1,
    list,
};
