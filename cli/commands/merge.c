#include "commands.h"

#include "report.h"
#include "sets.h"

static int merge_into(bitsift_set *set, const char *first_path, const char *path,
                      const struct arguments *arguments) {
    bitsift_set *other = open_set(path, arguments, BITSIFT_SHARED);
    bool are_bitmaps = bitsift_bitmap_of(set) && bitsift_bitmap_of(other);
    bitsift_status status =
        are_bitmaps ? bitsift_bitmap_combine(bitsift_bitmap_of(set), arguments->operation,
                                             bitsift_bitmap_of(other), NULL)
                    : bitsift_merge(set, other);
    bool is_full = status == BITSIFT_ERROR_FULL;
    if (is_full || status == BITSIFT_ERROR_MISMATCH) {
        const char *obstacle = bitsift_merge_obstacle(set, other);
        say("%s and %s: %s%s", first_path, path, obstacle ? obstacle : bitsift_status_text(status),
            is_full ? "; or add --overfill to go on at a higher error rate" : "");
    } else {
        require_success(status, path);
    }
    bitsift_free(other);
    return is_full ? EXIT_FULL : status < 0 ? EXIT_ERROR : 0;
}

static bitsift_set *copy_of(const char *path, const struct arguments *arguments) {
    bitsift_set *set = open_set(path, arguments, BITSIFT_SHARED), *copy;
    require_success(bitsift_copy(set, &copy), path);
    bitsift_free(set);
    return copy;
}

static int run(const struct arguments *arguments) {
    const char *out = arguments->operands[0];
    /* An input that is also the output is changed in place, under its lock, so that no key that
     * another process adds meanwhile is lost. Only for andnot does the order matter. */
    size_t base = 1;
    while (base < arguments->operand_count && !are_one_file(out, arguments->operands[base]))
        base++;
    bool is_in_place = base < arguments->operand_count;
    if (is_in_place && base > 1 && arguments->operation == BITSIFT_ANDNOT)
        die("%s: with --op andnot, only the first input can also be the output", out);
    if (!is_in_place) {
        check_can_save(out, arguments);
        base = 1;
    }
    const char *base_path = arguments->operands[base];
    bitsift_set *set =
        is_in_place ? open_set(out, arguments, BITSIFT_WRITE) : copy_of(base_path, arguments);
    if (arguments->operation != BITSIFT_OR && !bitsift_bitmap_of(set))
        die("%s: --op %s needs bitmaps; Bloom filters have only a union", base_path,
            operation_name(arguments->operation));
    int exit_status = 0;
    for (size_t i = 1; i < arguments->operand_count && !exit_status; i++)
        if (i != base)
            exit_status = merge_into(set, base_path, arguments->operands[i], arguments);
    if (!exit_status && is_in_place)
        commit_set(set, out);
    else if (!exit_status)
        save_set(set, out, arguments);
    if (!exit_status)
        warn_if_overfilled(describe_set(set), out);
    bitsift_free(set);
    return exit_status;
}

const struct command merge_command = {
    "merge",
    "OUT SET...",
    "Write the union of sets",
    "Filters merge best when each was created with the same -n, large enough for the\n"
    "union. OUT may be one of the inputs.\n"
    "\n"
    "Examples:\n"
    "  bitsift merge all.bsf monday.bsf tuesday.bsf\n"
    "  bitsift merge all.bsf all.bsf wednesday.bsf\n"
    "  bitsift merge --op andnot unpaid.bsf ordered.bsf paid.bsf\n",
    OPTION(OP) | OPTION(FORCE) | OPTION(OVERFILL),
    2,
    SIZE_MAX,
    run,
};
