/* A window's clock, and what its passing does.
 *
 * Generation g begins when the clock reaches g quarters of the window. So after a whole window at
 * most four have begun, and after a quarter more at least five. */
#include "structures/window/window.h"

/* The window in the units of the clock. */
static uint64_t span_of(const struct bs_window *window) {
    return window->row.options->window ? window->row.options->window * 1000
                                       : window->row.options->window_keys;
}

static uint64_t generation_at(const struct bs_window *window, uint64_t clock) {
    return clock * BS_GENERATIONS_PER_WINDOW / span_of(window);
}

static uint64_t start_of(const struct bs_window *window, uint64_t generation) {
    return bs_divide_up(generation * span_of(window), BS_GENERATIONS_PER_WINDOW);
}

static size_t lives_lost_by(const struct bs_window *window, uint64_t clock) {
    if (clock == window->clock)
        return 0; /* the usual case, which should not pay for two divisions */
    return bs_min(generation_at(window, clock) - generation_at(window, window->clock),
                  BS_FULL_LIFE);
}

uint64_t bs_present_clock(const struct bs_window *window) {
    uint64_t time = atomic_load_explicit(&window->time, memory_order_relaxed);
    if (time == BS_NO_TIME)
        return window->clock;
    return bs_max(start_of(window, generation_at(window, time)), window->clock);
}

/* A stamp comes round again after 34 years at the shortest window. With a window of keys, every
 * line is written long before that. */
uint32_t bs_stamp_at(const struct bs_window *window, uint64_t clock) {
    return (uint32_t)generation_at(window, clock);
}

uint64_t bs_count_alive(const struct bs_window *window, const uint64_t counts[BS_FULL_LIFE],
                        uint64_t clock) {
    uint64_t alive = 0;
    for (size_t i = lives_lost_by(window, clock); i < BS_FULL_LIFE; i++)
        alive += counts[i];
    return alive;
}

uint64_t bs_end_of_life(const struct bs_window *window, uint64_t clock, unsigned life) {
    return start_of(window, generation_at(window, clock) + life);
}

uint64_t bs_window_clock(const void *window) {
    return bs_present_clock(window);
}

uint64_t bs_window_expiry_from(const void *window, uint64_t clock) {
    return bs_end_of_life(window, clock, BS_FULL_LIFE);
}

uint64_t bs_keys_left_in_generation(const struct bs_window *window) {
    if (!window->row.options->window_keys)
        return UINT64_MAX;
    return start_of(window, generation_at(window, window->clock) + 1) - window->clock - 1;
}

void bs_advance_clock(struct bs_window *window, uint64_t clock) {
    size_t lost = lives_lost_by(window, clock);
    window->clock = clock;
    for (size_t i = 0; i < window->row.length && lost; i++) {
        struct bs_census *census = &window->row.stages[i].census, aged = {0};
        for (size_t life = lost; life < BS_FULL_LIFE; life++) {
            aged.entries[life - lost] = census->entries[life];
            aged.outdated[life - lost] = census->outdated[life];
        }
        *census = aged;
    }
}

static bool is_empty(const struct bs_window *window, size_t stage) {
    return bs_count_alive(window, window->row.stages[stage].census.entries, window->clock) == 0;
}

void bs_drop_empty_stages(struct bs_window *window) {
    struct bs_row *row = &window->row;
    while (row->length > 1 && is_empty(window, row->length - 1)) {
        bs_row_truncate(row, row->length - 1);
        row->stages[0].bits.region.is_reshaped = true;
    }
}

void bs_window_tell_time(void *contents, uint64_t milliseconds) {
    struct bs_window *window = contents;
    atomic_store_explicit(&window->time, milliseconds, memory_order_relaxed);
}

bitsift_status bs_window_expire(void *contents) {
    struct bs_window *window = contents;
    uint64_t clock = bs_present_clock(window);
    if (clock == window->clock)
        return BITSIFT_NO;
    /* An empty filter's clock is not worth a commit. An idle one would pile up sections. */
    if (window->row.length > 1 || !is_empty(window, 0))
        window->row.stages[0].bits.region.has_new_descriptor = true;
    bs_advance_clock(window, clock);
    bs_drop_empty_stages(window);
    return BITSIFT_YES;
}
