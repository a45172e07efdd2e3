/* The merge of release 0.1, which a replay of its log must repeat to the last stage. It lays stages
 * over each other by their position, all or none, and otherwise keeps all of both. */
#include "structures/bloom/overlay.h"

#include "base/status.h"
#include "structures/bloom/measure.h"

/* Whether the filter may take the other's stages from `first` on as its own. */
static bool can_adopt(const struct bs_filter *filter, const struct bs_filter *other, size_t first) {
    uint64_t bytes = bs_filter_total(filter).bytes, max_bytes = filter->options->max_bytes;
    for (size_t i = first; i < other->stage_count; i++)
        bytes += other->stages[i].shape.bytes;
    return first == other->stage_count ||
           (!(filter->options->flags & BITSIFT_NO_GROW) && (!max_bytes || bytes <= max_bytes) &&
            filter->stage_count + other->stage_count - first <= BS_MAX_STAGES);
}

/* Appends the other's stages from `first` on. */
static bitsift_status adopt(struct bs_filter *filter, const struct bs_filter *other, size_t first) {
    size_t before = filter->stage_count;
    bitsift_status status = BITSIFT_OK;
    for (size_t i = first; i < other->stage_count && status == BITSIFT_OK; i++)
        status = bs_filter_append_copy(filter, &other->stages[i]);
    if (status < 0)
        bs_filter_truncate(filter, before);
    return status;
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
    double rates[BS_MAX_STAGES], spare = filter->options->error_rate;
    size_t own = filter->stage_count, count = own + other->stage_count;
    for (size_t i = 0; i < count; i++) {
        const struct bs_stage *stage = i < own ? &filter->stages[i] : &other->stages[i - own];
        rates[i] = bs_measure(stage).error_rate;
        spare -= rates[i];
    }
    if (spare < 0 && !(filter->options->flags & BITSIFT_OVERFILL))
        return BITSIFT_ERROR_FULL;
    BS_TRY(adopt(filter, other, 0));
    struct bs_stage *stages = filter->stages, *last = &stages[count - 1];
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
    size_t shared = bs_min(filter->stage_count, other->stage_count);
    bool is_alike = can_adopt(filter, other, shared), fits = true;
    for (size_t i = 0; i < shared; i++)
        is_alike &= bs_same_placement(&filter->stages[i].shape, &other->stages[i].shape);
    if (!is_alike)
        return can_adopt(filter, other, 0) ? concatenate(filter, other) : BITSIFT_ERROR_MISMATCH;

    uint64_t counts[BS_MAX_STAGES];
    double rate = bs_filter_total(filter).error_rate;
    for (size_t i = 0; i < other->stage_count; i++) {
        const struct bs_stage *theirs = &other->stages[i];
        const struct bs_stage *host = i < shared ? &filter->stages[i] : theirs;
        counts[i] = i < shared ? bs_overlaid_count(host, theirs) : theirs->count;
        fits &= counts[i] <= host->shape.capacity;
        rate += i < shared ? 0 : theirs->shape.error_rate;
    }
    fits &= other->stage_count == shared || rate <= filter->options->error_rate;
    if (!fits && can_adopt(filter, other, 0))
        return concatenate(filter, other);
    if (!fits && !(filter->options->flags & BITSIFT_OVERFILL))
        return BITSIFT_ERROR_FULL;
    BS_TRY(adopt(filter, other, shared));
    for (size_t i = 0; i < shared; i++) {
        bs_overlay_bits(&filter->stages[i], &other->stages[i]);
        filter->stages[i].count = counts[i];
    }
    return BITSIFT_OK;
}
