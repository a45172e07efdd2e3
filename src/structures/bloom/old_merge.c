/* The merge of release 0.1, which a replay of its log must repeat to the last stage. It lays stages
 * over each other by their position, all or none, and otherwise keeps all of both. */
#include "structures/bloom/overlay.h"

#include "base/status.h"
#include "structures/bloom/measure.h"

/* Whether the filter may take the other's stages from `first` on as its own. */
static bool can_adopt(const struct bs_filter *filter, const struct bs_filter *other, size_t first) {
    uint64_t bytes = bs_row_total(&filter->row).bytes, max_bytes = filter->row.options->max_bytes;
    for (size_t i = first; i < other->row.length; i++)
        bytes += other->row.stages[i].shape.bytes;
    return first == other->row.length ||
           (!(filter->row.options->flags & BITSIFT_NO_GROW) && (!max_bytes || bytes <= max_bytes) &&
            filter->row.length + other->row.length - first <= BS_MAX_STAGES);
}

/* Appends the other's stages from `first` on. */
static bitsift_status adopt(struct bs_filter *filter, const struct bs_filter *other, size_t first) {
    return bs_row_append_copies(&filter->row, other->row.stages + first, other->row.length - first);
}

/* The stage with the most room among those whose whole budget still fits, or `count` if none. */
static size_t roomiest(const struct bs_stage *stages, size_t count, const double *rates,
                       double spare) {
    size_t best = count;
    uint64_t most = 0;
    for (size_t i = 0; i < count; i++) {
        if (bs_stage_room(&stages[i]) > most && stages[i].shape.error_rate - rates[i] < spare) {
            most = bs_stage_room(&stages[i]);
            best = i;
        }
    }
    return best;
}

/* All stages but one are closed at the keys and the rate that they have. That one goes last. */
static bitsift_status concatenate(struct bs_filter *filter, const struct bs_filter *other) {
    double rates[BS_MAX_STAGES], spare = filter->row.options->error_rate;
    size_t own = filter->row.length, count = own + other->row.length;
    for (size_t i = 0; i < count; i++) {
        const struct bs_stage *stage =
            i < own ? &filter->row.stages[i] : &other->row.stages[i - own];
        rates[i] = bs_measure(stage).error_rate;
        spare -= rates[i];
    }
    if (spare < 0 && !(filter->row.options->flags & BITSIFT_OVERFILL))
        return BITSIFT_ERROR_FULL;
    BS_TRY(adopt(filter, other, 0));
    struct bs_stage *stages = filter->row.stages, *last = &stages[count - 1];
    size_t open = spare < 0 ? count : roomiest(stages, count, rates, spare);
    for (size_t i = 0; i < count; i++) {
        if (i != open) {
            stages[i].shape.error_rate = rates[i];
            stages[i].shape.capacity = bs_max(stages[i].count, 1);
        }
    }
    if (open < count) {
        struct bs_stage closed = *last;
        *last = stages[open];
        stages[open] = closed;
    } else {
        bs_mark_full(last, spare < 0);
    }
    return BITSIFT_OK;
}

bitsift_status bs_filter_merge_as_0_1(struct bs_filter *filter, const struct bs_filter *other) {
    size_t shared = bs_min(filter->row.length, other->row.length);
    bool is_alike = can_adopt(filter, other, shared), fits = true;
    for (size_t i = 0; i < shared; i++)
        is_alike &= bs_same_placement(&filter->row.stages[i].shape, &other->row.stages[i].shape);
    if (!is_alike)
        return can_adopt(filter, other, 0) ? concatenate(filter, other) : BITSIFT_ERROR_MISMATCH;

    uint64_t counts[BS_MAX_STAGES];
    double rate = bs_row_total(&filter->row).error_rate;
    for (size_t i = 0; i < other->row.length; i++) {
        const struct bs_stage *theirs = &other->row.stages[i];
        const struct bs_stage *host = i < shared ? &filter->row.stages[i] : theirs;
        counts[i] = i < shared ? bs_overlaid_count(host, theirs) : theirs->count;
        fits &= counts[i] <= host->shape.capacity;
        rate += i < shared ? 0 : theirs->shape.error_rate;
    }
    fits &= other->row.length == shared || rate <= filter->row.options->error_rate;
    if (!fits && can_adopt(filter, other, 0))
        return concatenate(filter, other);
    if (!fits && !(filter->row.options->flags & BITSIFT_OVERFILL))
        return BITSIFT_ERROR_FULL;
    BS_TRY(adopt(filter, other, shared));
    for (size_t i = 0; i < shared; i++) {
        bs_overlay_bits(&filter->row.stages[i], &other->row.stages[i]);
        filter->row.stages[i].count = counts[i];
    }
    return BITSIFT_OK;
}
