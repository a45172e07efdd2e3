/* The union of two filters, within the rate that the first one promises.
 *
 * Each stage of the other filter is laid over a stage of ours that has the same layout and room for
 * it, or else becomes a stage of ours with a part of the spare rate. If that is not enough, all
 * stages of both are kept side by side and closed at the rates that they have. The whole union is
 * planned before any of it is done, so a refusal changes nothing. */
#include "bloom/merge.h"

#include "base/status.h"
#include "bloom/measure.h"
#include "bloom/overlap.h"

#include <math.h>

/* Merged stages come in one size, not each larger than the last, so they share the rate out more
 * evenly than growth does. */
static const double merged_share = 0.125;

/* A stage of the union. It has the bits of one source, or of both. */
struct part {
    const struct bs_stage *ours, *theirs;
    struct bs_shape shape;
    uint64_t count;
};

struct plan {
    struct part parts[2 * BS_MAX_STAGES]; /* ours come first, in their order */
    size_t part_count;
    bool is_closed; /* no stage may take more keys */
    bool breaks_promise;
};

static struct bs_measurement measure(const struct bs_stage *a, const struct bs_stage *b) {
    return bs_measure(&a->shape, a->bits.words, b->bits.words);
}

uint64_t bs_overlaid_count(const struct bs_stage *a, const struct bs_stage *b) {
    const struct bs_stage *larger = a->count >= b->count ? a : b;
    struct bs_measurement both = measure(a, b);
    uint64_t capacity = a->shape.capacity, count = larger->count;
    bool fits = both.error_rate <= a->shape.error_rate || a->count + b->count <= capacity;
    if (both.set_bits == measure(larger, larger).set_bits)
        fits |= larger == a && count <= capacity;
    else
        count = (uint64_t)fmin(fmax(both.keys, (double)count), (double)a->shape.bytes * 8);
    return fits ? bs_min(count, capacity) : bs_max(count, capacity + 1);
}

void bs_overlay_bits(struct bs_stage *stage, const struct bs_stage *other) {
    for (size_t word = 0; word < stage->shape.bytes / 8; word++)
        stage->bits.words[word] |= other->bits.words[word];
    bs_bits_change_all(&stage->bits);
}

static uint64_t room_of(const struct part *part) {
    return part->shape.capacity - bs_min(part->count, part->shape.capacity);
}

static struct bs_total total_of(const struct plan *plan) {
    struct bs_total total = {0};
    for (size_t i = 0; i < plan->part_count; i++)
        bs_add_to_total(&total, &plan->parts[i].shape);
    return total;
}

/* Old stages are left out: they promise no more than they did, and must still merge. */
static double floor_of(const bitsift_options *options, const struct plan *plan) {
    uint64_t keys = 0;
    for (const struct part *part = plan->parts; part < plan->parts + plan->part_count; part++)
        if (!part->shape.seed && !bs_is_old_stage(&part->shape))
            keys += part->count;
    return bs_hash_floor(options, keys);
}

static void begin_plan(const struct bs_filter *filter, struct plan *plan) {
    *plan = (struct plan){.part_count = filter->stage_count};
    for (size_t i = 0; i < filter->stage_count; i++) {
        const struct bs_stage *ours = &filter->stages[i];
        plan->parts[i] = (struct part){ours, NULL, ours->shape, ours->count};
    }
}

/* Says whether one of our stages took it. */
static bool overlay(struct plan *plan, const struct bs_stage *theirs, bool may_overfill) {
    for (struct part *host = plan->parts; host < plan->parts + plan->part_count; host++) {
        if (host->theirs || !bs_same_layout(&host->shape, &theirs->shape))
            continue;
        uint64_t count = bs_overlaid_count(host->ours, theirs);
        if (count <= host->shape.capacity || may_overfill) {
            host->theirs = theirs;
            host->count = count;
            return true;
        }
    }
    return false;
}

static struct part *append(struct plan *plan, const struct bs_stage *theirs) {
    plan->parts[plan->part_count] = (struct part){NULL, theirs, theirs->shape, theirs->count};
    return &plan->parts[plan->part_count++];
}

static void close_at(struct part *part, double rate) {
    part->shape.error_rate = rate;
    part->shape.capacity = bs_max(part->count, 1);
}

/* Says whether the spare rate was enough. At least half of it stays for what comes later. */
static bool adopt(const bitsift_options *options, struct plan *plan,
                  const struct bs_stage *theirs) {
    struct part *part = append(plan, theirs);
    part->shape.error_rate = 0;
    struct bs_total total = total_of(plan);
    double spare = bs_spare_rate(options, &total);
    part->shape.error_rate = theirs->shape.error_rate;
    if (part->shape.error_rate <= spare / 2 && part->count <= part->shape.capacity)
        return true;
    double rate = measure(theirs, theirs).error_rate;
    uint64_t capacity = bs_capacity_at(&part->shape, spare * merged_share);
    if (capacity > part->count && rate <= spare * merged_share) {
        part->shape.error_rate = spare * merged_share;
        part->shape.capacity = capacity;
    } else {
        close_at(part, rate);
    }
    return part->shape.error_rate <= spare / 2;
}

/* Closes all stages but the one with the most room whose whole share of the rate still fits. */
static void plan_side_by_side(const struct bs_filter *filter, const struct bs_filter *other,
                              struct plan *plan) {
    begin_plan(filter, plan);
    for (size_t i = 0; i < other->stage_count; i++)
        if (other->stages[i].count)
            append(plan, &other->stages[i]);
    double rates[2 * BS_MAX_STAGES] = {0};
    double spare = filter->options->error_rate - floor_of(filter->options, plan);
    for (size_t i = 0; i < plan->part_count; i++) {
        const struct part *part = &plan->parts[i];
        const struct bs_stage *stage = part->ours ? part->ours : part->theirs;
        rates[i] = measure(stage, stage).error_rate;
        spare -= rates[i];
    }
    const struct part *open = NULL;
    for (size_t i = 0; i < plan->part_count && spare >= 0; i++) {
        const struct part *part = &plan->parts[i];
        if (room_of(part) > (open ? room_of(open) : 0) && part->shape.error_rate - rates[i] < spare)
            open = part;
    }
    for (size_t i = 0; i < plan->part_count; i++)
        if (&plan->parts[i] != open)
            close_at(&plan->parts[i], rates[i]);
    plan->is_closed = !open;
    plan->breaks_promise = spare < 0;
}

/* Filters that are planned alike may still place keys differently, if one is from 0.1 or has the
 * automatic seed. To merge them, even one that may not grow takes a stage for each such way. */
static bool is_other_placement(const struct bs_filter *filter, const struct bs_filter *other,
                               const struct bs_shape *shape) {
    for (size_t i = 0; i < filter->stage_count; i++) {
        const struct bs_shape *ours = &filter->stages[i].shape;
        if (ours->geometry.salt == shape->geometry.salt && ours->seed == shape->seed)
            return false;
    }
    return filter->options->capacity == other->options->capacity;
}

/* What forbids the stages that the plan adds, if anything. */
static enum bs_obstacle limit_passed(const struct bs_filter *filter, const struct bs_filter *other,
                                     const struct plan *plan) {
    const bitsift_options *options = filter->options;
    for (size_t i = filter->stage_count; i < plan->part_count; i++)
        if (options->flags & BITSIFT_NO_GROW &&
            !is_other_placement(filter, other, &plan->parts[i].shape))
            return BS_FIXED_SIZE;
    if (plan->part_count > filter->stage_count && options->max_bytes &&
        total_of(plan).bytes > options->max_bytes)
        return BS_MEMORY_CAP;
    return plan->part_count > BS_MAX_STAGES ? BS_STAGE_LIMIT : BS_NO_OBSTACLE;
}

/* Says whether every stage found one of its layout. */
static bool plan_overfill(const struct bs_filter *filter, const struct bs_filter *other,
                          struct plan *plan) {
    begin_plan(filter, plan);
    for (size_t i = 0; i < other->stage_count; i++)
        if (other->stages[i].count && !overlay(plan, &other->stages[i], true))
            return false;
    return true;
}

static bitsift_status plan_union(const struct bs_filter *filter, const struct bs_filter *other,
                                 struct plan *plan, enum bs_obstacle *obstacle) {
    bool may_overfill = filter->options->flags & BITSIFT_OVERFILL, is_affordable = true;
    begin_plan(filter, plan);
    for (size_t i = 0; i < other->stage_count; i++) {
        const struct bs_stage *theirs = &other->stages[i];
        if (!theirs->count || overlay(plan, theirs, false))
            continue;
        if (filter->options->structure == BITSIFT_BLOCKED)
            is_affordable &= adopt(filter->options, plan, theirs);
        else
            append(plan, theirs); /* for limit_passed to refuse */
    }
    double floor = floor_of(filter->options, plan);
    if (floor > 0 && total_of(plan).error_rate + floor > filter->options->error_rate)
        is_affordable = false;
    *obstacle = limit_passed(filter, other, plan);
    if (!*obstacle && !is_affordable) {
        plan_side_by_side(filter, other, plan);
        *obstacle = limit_passed(filter, other, plan);
    }
    if (*obstacle) {
        if (!plan_overfill(filter, other, plan))
            return BITSIFT_ERROR_MISMATCH;
        return may_overfill ? BITSIFT_OK : BITSIFT_ERROR_FULL;
    }
    if (!plan->breaks_promise || may_overfill)
        return BITSIFT_OK;
    *obstacle = BS_RATE;
    return BITSIFT_ERROR_FULL;
}

enum bs_obstacle bs_merge_obstacle(const struct bs_filter *filter, const struct bs_filter *other) {
    struct plan plan;
    enum bs_obstacle obstacle;
    return plan_union(filter, other, &plan, &obstacle) < 0 ? obstacle : BS_NO_OBSTACLE;
}

/* A stage's count stops at its capacity while the rate still holds, so there the bits must tell. */
static double keys_gained(const struct part *part) {
    if (part->count < part->shape.capacity)
        return (double)part->count - (double)part->ours->count;
    double after = measure(part->ours, part->theirs).keys;
    double before = bs_stage_room(part->ours) ? (double)part->ours->count
                                              : measure(part->ours, part->ours).keys;
    return isinf(after) ? (double)part->theirs->count : after - before;
}

/* How many keys of the part's second source we have. Several of our stages may hold one key, but
 * no more often than the excess of our count allows. */
static double keys_in_common(const struct bs_filter *filter, const struct part *part) {
    double most = -INFINITY, sum = 0, theirs = (double)part->theirs->count;
    for (size_t i = 0; i < filter->stage_count; i++) {
        const struct bs_stage *ours = &filter->stages[i];
        double overlap = ours == part->ours ? theirs - keys_gained(part)
                                            : bs_estimate_overlap(ours, part->theirs);
        /* With no overlap elsewhere, the host's small errors must stay free to cancel out. */
        if (overlap != 0 || ours == part->ours || !part->ours)
            most = fmax(most, overlap);
        sum += overlap;
    }
    return fmin(fmax(most, sum - fmax((double)filter->estimate.excess, 0)), theirs);
}

static struct bs_estimate estimate_union(const struct bs_filter *filter,
                                         const struct bs_filter *other, const struct plan *plan) {
    double ours = (double)bs_filter_count(filter), theirs = (double)bs_filter_count(other);
    double distinct = ours + theirs, counted = 0;
    for (const struct part *part = plan->parts; part < plan->parts + plan->part_count; part++) {
        counted += (double)part->count;
        if (part->theirs)
            distinct -= keys_in_common(filter, part);
    }
    distinct = ours > 0 ? fmax(distinct, fmax(ours, theirs)) : theirs;
    return (struct bs_estimate){
        .is_needed = filter->estimate.is_needed || other->estimate.is_needed || ours * theirs > 0,
        .excess = (int64_t)fmin(fmax(counted - distinct, -BS_MAX_COUNT), BS_MAX_COUNT)};
}

/* Only the last stage takes new keys. */
static void put_roomiest_last(struct bs_filter *filter) {
    struct bs_stage *last = &filter->stages[filter->stage_count - 1];
    for (struct bs_stage *stage = filter->stages; stage < last; stage++) {
        if (bs_stage_room(stage) > bs_stage_room(last)) {
            struct bs_stage roomier = *stage;
            *stage = *last;
            *last = roomier;
        }
    }
}

static void settle_last_stage(struct bs_filter *filter, const struct plan *plan) {
    put_roomiest_last(filter);
    struct bs_stage *last = &filter->stages[filter->stage_count - 1];
    /* Full even if empty; and a count above the capacity shows that the promise is broken. */
    if (plan->is_closed)
        last->count = last->shape.capacity + plan->breaks_promise;
    /* A second stage does not raise a fixed capacity. */
    if (filter->options->flags & BITSIFT_NO_GROW && filter->stage_count > 1) {
        uint64_t capacity = filter->options->capacity;
        uint64_t room = capacity - bs_min(bs_filter_count(filter), capacity);
        last->shape.capacity = bs_min(last->shape.capacity, bs_max(last->count + room, 1));
    }
}

static bitsift_status carry_out(struct bs_filter *filter, const struct plan *plan) {
    size_t own = filter->stage_count;
    for (size_t i = own; i < plan->part_count; i++) {
        bitsift_status status = bs_filter_append_copy(filter, plan->parts[i].theirs);
        if (status < 0) {
            bs_filter_truncate(filter, own);
            return status;
        }
    }
    for (size_t i = 0; i < plan->part_count; i++) {
        const struct part *part = &plan->parts[i];
        struct bs_stage *stage = &filter->stages[i];
        stage->shape = part->shape;
        stage->count = part->count;
        if (i < own && part->theirs)
            bs_overlay_bits(stage, part->theirs);
    }
    return BITSIFT_OK;
}

bitsift_status bs_filter_merge(struct bs_filter *filter, const struct bs_filter *other) {
    struct plan plan;
    enum bs_obstacle obstacle;
    BS_TRY(plan_union(filter, other, &plan, &obstacle));
    struct bs_estimate estimate = estimate_union(filter, other, &plan);
    BS_TRY(carry_out(filter, &plan));
    filter->estimate = estimate;
    settle_last_stage(filter, &plan);
    return BITSIFT_OK;
}
