/* The union of two filters, within the rate that the first one promises. */
#include "bloom/filter.h"

#include "bloom/measure.h"

#include <math.h>

static struct bs_measurement measure(const struct bs_stage *a, const struct bs_stage *b) {
    return bs_measure(&a->shape, a->bits.words, b->bits.words);
}

/* The count of two stages laid over each other; past the capacity only if the rate is too. */
static uint64_t overlaid_count(const struct bs_stage *a, const struct bs_stage *b) {
    struct bs_measurement both = measure(a, b);
    const struct bs_stage *larger = a->count >= b->count ? a : b;
    double extra = fmax(both.keys - measure(larger, larger).keys, 0);
    uint64_t count = larger->count + (uint64_t)fmin(extra, (double)bs_min(a->count, b->count));
    return both.error_rate <= a->shape.error_rate ? bs_min(count, a->shape.capacity) : count;
}

static void overlay(struct bs_stage *stage, const struct bs_stage *other, uint64_t count) {
    for (size_t i = 0; i < stage->shape.bytes / 8; i++)
        stage->bits.words[i] |= other->bits.words[i];
    stage->count = count;
    bs_bits_change_all(&stage->bits);
}

/* Appends the other's stages from `first` on. */
static bitsift_status adopt(struct bs_filter *filter, const struct bs_filter *other, size_t first) {
    size_t before = filter->stage_count;
    for (size_t i = first; i < other->stage_count; i++) {
        bitsift_status status = bs_filter_append_copy(filter, &other->stages[i]);
        if (status < 0) {
            bs_filter_truncate(filter, before);
            return status;
        }
    }
    return BITSIFT_OK;
}

static bool can_adopt(const struct bs_filter *filter, const struct bs_filter *other, size_t first) {
    uint64_t bytes = bs_filter_total(filter).bytes, max_bytes = filter->options->max_bytes;
    for (size_t i = first; i < other->stage_count; i++)
        bytes += other->stages[i].shape.bytes;
    return first == other->stage_count ||
           (!(filter->options->flags & BITSIFT_NO_GROW) && (!max_bytes || bytes <= max_bytes) &&
            filter->stage_count + other->stage_count - first <= BS_MAX_STAGES);
}

/* Keeps all stages of both side by side. Their budgets together would pass the promise, so each is
 * closed at the keys and the rate that it has, which leaves the rest of the budget for growth. */
static bitsift_status concatenate(struct bs_filter *filter, const struct bs_filter *other) {
    double rates[BS_MAX_STAGES], total = 0;
    size_t own = filter->stage_count, stages = own + other->stage_count;
    for (size_t i = 0; i < stages; i++) {
        const struct bs_stage *stage = i < own ? &filter->stages[i] : &other->stages[i - own];
        total += rates[i] = measure(stage, stage).error_rate;
    }
    bool overfills = total > filter->options->error_rate;
    if (overfills && !(filter->options->flags & BITSIFT_OVERFILL))
        return BITSIFT_ERROR_FULL;
    bitsift_status status = adopt(filter, other, 0);
    for (size_t i = 0; status == BITSIFT_OK && i < stages; i++) {
        struct bs_stage *stage = &filter->stages[i];
        stage->shape.error_rate = rates[i];
        stage->shape.capacity = bs_max(stage->count, 1);
    }
    /* A count above the capacity is how a filter shows that its promise is broken. */
    if (status == BITSIFT_OK && overfills)
        filter->stages[stages - 1].count = filter->stages[stages - 1].shape.capacity + 1;
    return status;
}

bitsift_status bs_filter_merge(struct bs_filter *filter, const struct bs_filter *other) {
    size_t shared = bs_min(filter->stage_count, other->stage_count);
    bool is_alike = can_adopt(filter, other, shared), fits = true;
    for (size_t i = 0; i < shared; i++)
        is_alike &= bs_same_layout(&filter->stages[i].shape, &other->stages[i].shape);
    if (!is_alike)
        return can_adopt(filter, other, 0) ? concatenate(filter, other) : BITSIFT_ERROR_MISMATCH;

    uint64_t counts[BS_MAX_STAGES];
    double rate = bs_filter_total(filter).error_rate;
    for (size_t i = 0; i < other->stage_count; i++) {
        const struct bs_stage *theirs = &other->stages[i];
        const struct bs_stage *host = i < shared ? &filter->stages[i] : theirs;
        counts[i] = i < shared ? overlaid_count(host, theirs) : theirs->count;
        fits &= counts[i] <= host->shape.capacity;
        rate += i < shared ? 0 : theirs->shape.error_rate;
    }
    fits &= other->stage_count == shared || rate <= filter->options->error_rate;
    if (!fits && can_adopt(filter, other, 0))
        return concatenate(filter, other);
    if (!fits && !(filter->options->flags & BITSIFT_OVERFILL))
        return BITSIFT_ERROR_FULL;
    bitsift_status status = adopt(filter, other, shared);
    for (size_t i = 0; status == BITSIFT_OK && i < shared; i++)
        overlay(&filter->stages[i], &other->stages[i], counts[i]);
    return status;
}
