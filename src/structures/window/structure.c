/* The filter with a window as the contents of a set, and what can be told of it. */
#include "structures/hasher.h"

#include "structures/window/window.h"

static bitsift_refusal refuse_value(const char *option, const char *text) {
    return (bitsift_refusal){BITSIFT_REFUSED_VALUE, option, text};
}

static bitsift_refusal settle_options(bitsift_options *options) {
    if (!options->window && !options->window_keys)
        return refuse_value("window", "or window_keys is needed for this structure");
    if (options->window && options->window_keys)
        return (bitsift_refusal){BITSIFT_REFUSED_OPTION, "window", "cannot go with window_keys"};
    if (options->window > BITSIFT_MAX_WINDOW)
        return refuse_value("window", "must be at most 5200 weeks");
    if (options->window_keys > BS_MAX_COUNT)
        return refuse_value("window_keys", "is out of range");
    if (options->error_rate != 0 && options->error_rate < BITSIFT_MIN_WINDOW_ERROR_RATE)
        return refuse_value("error_rate", "must be at least 1e-15 with a window");
    if (!options->capacity)
        options->capacity = options->window_keys;
    return bs_settle_fingerprint_options(options);
}

static bitsift_status create_blank(const bitsift_options *options, void **contents) {
    BS_TRY(bs_row_create(options, sizeof(struct bs_window), contents));
    bs_window_tell_time(*contents, BS_NO_TIME);
    return BITSIFT_OK;
}

static bitsift_status create(bitsift_options *options, void **contents) {
    struct bs_shape shape;
    BS_TRY(bs_plan_first_window_stage(options, &shape));
    BS_TRY(create_blank(options, contents));
    return bs_row_append(*contents, &shape);
}

static bitsift_status copy(const void *original, const bitsift_options *options, void **contents) {
    const struct bs_window *window = original;
    BS_TRY(create_blank(options, contents));
    ((struct bs_window *)*contents)->clock = window->clock;
    return bs_row_append_copies(*contents, window->row.stages, window->row.length);
}

/* The clock starts again too, which mends a filter that was once told a time far ahead. */
static bitsift_status clear(void *contents) {
    struct bs_window *window = contents;
    BS_TRY(bs_row_start_again(&window->row, window->row.stages[0].shape));
    window->clock = 0;
    return BITSIFT_OK;
}

enum { LINES_PER_KEY = 2 };

static bitsift_status plan(bitsift_options *options, bitsift_info *info) {
    struct bs_shape shape;
    BS_TRY(bs_plan_first_window_stage(options, &shape));
    *info = bs_describe_plan(options, &shape);
    info->lines = LINES_PER_KEY;
    info->expected_drops = bs_slotted_drops(&shape);
    return BITSIFT_OK;
}

static void describe(const void *contents, bitsift_info *info) {
    const struct bs_window *window = contents;
    bs_describe_total(bs_row_total(&window->row), info);
    info->lines = LINES_PER_KEY;
    info->time = window->row.options->window ? window->clock / 1000 : 0;
    uint64_t clock = bs_present_clock(window);
    for (size_t i = 0; i < window->row.length; i++) {
        const struct bs_census *census = &window->row.stages[i].census;
        uint64_t entries = bs_count_alive(window, census->entries, clock);
        info->count += entries - bs_min(entries, bs_count_alive(window, census->outdated, clock));
    }
}

static void measure(const void *contents, double *fill, double *error_rate) {
    const struct bs_window *window = contents;
    uint64_t clock = bs_present_clock(window), used = 0, slots = 0;
    double chance_of_no = 0; /* its logarithm */
    for (size_t i = 0; i < window->row.length; i++) {
        const struct bs_shape *shape = &window->row.stages[i].shape;
        uint64_t entries = bs_count_alive(window, window->row.stages[i].census.entries, clock);
        chance_of_no += log1p(-bs_window_rate(shape, entries));
        used += entries;
        slots += shape->slotted.lines * shape->slotted.slots;
    }
    *fill = fmin((double)used / (double)slots, 1); /* a file may claim more */
    *error_rate = fabs(expm1(chance_of_no));
}

const struct bs_structure bs_window_structure = {
    .name = "window",
    .words = {"filter", "a window", "filter with a window"},
    .abilities = BITSIFT_HAS_RATE | BITSIFT_HAS_SEED | BITSIFT_ADDS_STAGES | BITSIFT_FORGETS,
    .settle_options = settle_options,
    .check_size = bs_check_filter_size,
    .plan = plan,
    .uses_kernel_hash = true,
    .hash_text = bs_hash_text_by_kernel,
    .hash_integers = bs_hash_integers_by_kernel,
    .create = create,
    .create_blank = create_blank,
    .copy = copy,
    .clear = clear,
    .release = bs_row_release,
    .add = bs_window_add,
    .test = bs_window_test,
    .room = bs_window_room,
    .ageing = &(const struct bs_ageing_calls){.tell_time = bs_window_tell_time,
                                              .expire = bs_window_expire,
                                              .add_as_new = bs_window_add_as_new,
                                              .add_as_repeat = bs_window_add_as_repeat,
                                              .clock = bs_window_clock,
                                              .expiry_from = bs_window_expiry_from,
                                              .find_expiries = bs_window_find_expiries},
    .describe = describe,
    .measure = measure,
    /* An entry does not keep enough of its hash to find its place in a stage of another size. */
    .why_no_merge = "sets with a window do not merge, as their keys cannot take their ages along; "
                    "let the writers share one set, or check each set in turn",
    .region = bs_row_region,
    .descriptors = &bs_window_descriptors,
};
