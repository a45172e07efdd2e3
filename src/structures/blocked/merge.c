/* The union of two blocked filters, within the error rate of the first.
 *
 * "Ours" is the first filter, and "theirs" the other. Each of their stages is laid over a stage of
 * ours that places keys alike and has room for it. Failing that, it is adopted: it becomes a stage
 * of ours, and gets a share of the rate that is still spare. If the spare rate is not enough, the
 * stages of both are kept side by side. Each is then closed to new keys, and is charged only the
 * rate that its bits really have.
 *
 * The whole union is planned before any of it is done, so a refusal changes nothing. */
#include "structures/blocked/merge.h"

#include "base/status.h"
#include "structures/blocked/budget.h"
#include "structures/blocked/overlap.h"
#include "structures/blocked/sizing.h"
#include "structures/bloom/measure.h"
#include "structures/bloom/overlay.h"

#include <math.h>

/* Merged stages come in one size, not each larger than the last, so they share the rate out more
 * evenly than growth does. */
static const double merged_share = 0.125;

enum obstacle { NO_OBSTACLE, RATE, FIXED_SIZE, MEMORY_CAP, STAGE_LIMIT };

/* A stage of the union. It has the bits of a stage of ours, of one of theirs, or of both. */
struct planned_stage {
    const struct bs_stage *ours, *theirs;
    struct bs_shape shape;
    uint64_t count;
};

struct plan {
    struct planned_stage stages[2 * BS_MAX_STAGES]; /* ours come first, in their order */
    size_t stage_count;
    bool is_closed; /* no stage may take more keys */
    bool breaks_rate;
};

static uint64_t room_of(const struct planned_stage *planned) {
    return planned->shape.capacity - bs_min(planned->count, planned->shape.capacity);
}

static struct bs_total total_of(const struct plan *plan) {
    struct bs_total total = {0};
    for (size_t i = 0; i < plan->stage_count; i++)
        bs_add_to_total(&total, &plan->stages[i].shape);
    return total;
}

/* What the fast hash adds to the rate of the union. Stages that 0.1 made are left out: they never
 * allowed for it, and must still merge. */
static double floor_of(const bitsift_options *options, const struct plan *plan) {
    uint64_t keys = 0;
    for (const struct planned_stage *planned = plan->stages;
         planned < plan->stages + plan->stage_count; planned++)
        if (!planned->shape.seed && !bs_is_old_stage(&planned->shape))
            keys += planned->count;
    return bs_hash_floor(options, keys);
}

static void begin_plan(const struct bs_filter *filter, struct plan *plan) {
    *plan = (struct plan){.stage_count = filter->row.length};
    for (size_t i = 0; i < filter->row.length; i++) {
        const struct bs_stage *ours = &filter->row.stages[i];
        plan->stages[i] =
            (struct planned_stage){.ours = ours, .shape = ours->shape, .count = ours->count};
    }
}

/* Looks for a stage of ours to lay theirs over, and says whether it found one. */
static bool overlay(struct plan *plan, const struct bs_stage *theirs, bool may_overfill) {
    for (struct planned_stage *host = plan->stages; host < plan->stages + plan->stage_count;
         host++) {
        if (host->theirs || !bs_same_placement(&host->shape, &theirs->shape))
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

static struct planned_stage *append(struct plan *plan, const struct bs_stage *theirs) {
    plan->stages[plan->stage_count] =
        (struct planned_stage){.theirs = theirs, .shape = theirs->shape, .count = theirs->count};
    return &plan->stages[plan->stage_count++];
}

static void close_at(struct planned_stage *planned, double rate) {
    planned->shape.error_rate = rate;
    planned->shape.capacity = bs_max(planned->count, 1);
}

/* Says whether the spare rate was enough. At least half of it stays for what comes later. */
static bool adopt(const bitsift_options *options, struct plan *plan,
                  const struct bs_stage *theirs) {
    struct planned_stage *planned = append(plan, theirs);
    planned->shape.error_rate = 0; /* so that the total leaves it out */
    struct bs_total total = total_of(plan);
    double spare = bs_spare_rate(options, &total);
    planned->shape.error_rate = theirs->shape.error_rate;
    if (planned->shape.error_rate <= spare / 2 && planned->count <= planned->shape.capacity)
        return true;
    /* Its own share of the rate is too large. A smaller share means a smaller capacity. */
    double rate = bs_measure(theirs).error_rate;
    uint64_t capacity = bs_capacity_at(&planned->shape, spare * merged_share);
    if (capacity > planned->count && rate <= spare * merged_share) {
        planned->shape.error_rate = spare * merged_share;
        planned->shape.capacity = capacity;
    } else {
        close_at(planned, rate);
    }
    return planned->shape.error_rate <= spare / 2;
}

/* Closes all stages but the one with the most room whose whole share of the rate still fits. */
static void plan_side_by_side(const struct bs_filter *filter, const struct bs_filter *other,
                              struct plan *plan) {
    begin_plan(filter, plan);
    for (size_t i = 0; i < other->row.length; i++)
        if (other->row.stages[i].count)
            append(plan, &other->row.stages[i]);
    double rates[2 * BS_MAX_STAGES] = {0};
    double spare = filter->row.options->error_rate - floor_of(filter->row.options, plan);
    for (size_t i = 0; i < plan->stage_count; i++) {
        const struct planned_stage *planned = &plan->stages[i];
        const struct bs_stage *stage = planned->ours ? planned->ours : planned->theirs;
        rates[i] = bs_measure(stage).error_rate;
        spare -= rates[i];
    }
    const struct planned_stage *open = NULL;
    for (size_t i = 0; i < plan->stage_count && spare >= 0; i++) {
        const struct planned_stage *planned = &plan->stages[i];
        bool is_roomier = room_of(planned) > (open ? room_of(open) : 0);
        bool can_stay_open = planned->shape.error_rate - rates[i] < spare;
        if (is_roomier && can_stay_open)
            open = planned;
    }
    for (size_t i = 0; i < plan->stage_count; i++)
        if (&plan->stages[i] != open)
            close_at(&plan->stages[i], rates[i]);
    plan->is_closed = !open;
    plan->breaks_rate = spare < 0;
}

/* Filters that are planned alike may still place keys differently, if they are from different
 * releases or one has the automatic seed. To merge them, even one that may not grow takes a stage
 * for each such way. */
static bool is_other_placement(const struct bs_filter *filter, const struct bs_filter *other,
                               const struct bs_shape *shape) {
    for (size_t i = 0; i < filter->row.length; i++)
        if (bs_mix_alike(&filter->row.stages[i].shape, shape))
            return false;
    return filter->row.options->capacity == other->row.options->capacity;
}

/* What forbids the stages that the plan adds, if anything. */
static enum obstacle limit_passed(const struct bs_filter *filter, const struct bs_filter *other,
                                  const struct plan *plan) {
    const bitsift_options *options = filter->row.options;
    for (size_t i = filter->row.length; i < plan->stage_count; i++)
        if (options->flags & BITSIFT_NO_GROW &&
            !is_other_placement(filter, other, &plan->stages[i].shape))
            return FIXED_SIZE;
    if (plan->stage_count > filter->row.length && options->max_bytes &&
        total_of(plan).bytes > options->max_bytes)
        return MEMORY_CAP;
    return plan->stage_count > BS_MAX_STAGES ? STAGE_LIMIT : NO_OBSTACLE;
}

/* Lays all their stages over ours, whatever the room. Says whether each found a place. */
static bool plan_overfill(const struct bs_filter *filter, const struct bs_filter *other,
                          struct plan *plan) {
    begin_plan(filter, plan);
    for (size_t i = 0; i < other->row.length; i++)
        if (other->row.stages[i].count && !overlay(plan, &other->row.stages[i], true))
            return false;
    return true;
}

static bitsift_status plan_union(const struct bs_filter *filter, const struct bs_filter *other,
                                 struct plan *plan, enum obstacle *obstacle) {
    bool may_overfill = filter->row.options->flags & BITSIFT_OVERFILL, is_affordable = true;
    begin_plan(filter, plan);
    for (size_t i = 0; i < other->row.length; i++) {
        const struct bs_stage *theirs = &other->row.stages[i];
        if (theirs->count && !overlay(plan, theirs, false))
            is_affordable &= adopt(filter->row.options, plan, theirs);
    }
    double floor = floor_of(filter->row.options, plan);
    if (floor > 0 && total_of(plan).error_rate + floor > filter->row.options->error_rate)
        is_affordable = false;
    *obstacle = limit_passed(filter, other, plan);
    if (!*obstacle && !is_affordable) {
        plan_side_by_side(filter, other, plan);
        *obstacle = limit_passed(filter, other, plan);
    }
    if (*obstacle) {
        /* The filter may take no more stages, so the only way left is to overfill those it has. */
        if (!plan_overfill(filter, other, plan))
            return BITSIFT_ERROR_MISMATCH;
        return may_overfill ? BITSIFT_OK : BITSIFT_ERROR_FULL;
    }
    if (!plan->breaks_rate || may_overfill)
        return BITSIFT_OK;
    *obstacle = RATE;
    return BITSIFT_ERROR_FULL;
}

/* How many keys of their stage we had before. Adding up its overlaps with our stages counts a key
 * twice if two of ours hold it. Our count's excess says how often that can be. */
static double keys_in_common(const struct bs_filter *filter, const struct planned_stage *planned) {
    double most = -INFINITY, sum = 0, theirs = (double)planned->theirs->count;
    for (size_t i = 0; i < filter->row.length; i++) {
        const struct bs_stage *ours = &filter->row.stages[i];
        double overlap = ours == planned->ours
                             ? theirs - bs_keys_gained(ours, planned->theirs, planned->count)
                             : bs_estimate_overlap(ours, planned->theirs);
        /* The overlap with the stage underneath errs both ways, and can be below zero. A zero from
         * another stage must not replace it, or the errors of many merges would not cancel out. */
        if (overlap != 0 || ours == planned->ours || !planned->ours)
            most = fmax(most, overlap);
        sum += overlap;
    }
    return fmin(fmax(most, sum - fmax((double)filter->estimate.excess, 0)), theirs);
}

static struct bs_estimate estimate_union(const struct bs_filter *filter,
                                         const struct bs_filter *other, const struct plan *plan) {
    double distinct = (double)bs_filter_count(filter) + (double)bs_filter_count(other);
    double counted = 0;
    for (const struct planned_stage *planned = plan->stages;
         planned < plan->stages + plan->stage_count; planned++) {
        counted += (double)planned->count;
        if (planned->theirs)
            distinct -= keys_in_common(filter, planned);
    }
    return bs_estimate_union(filter, other, distinct, counted);
}

/* Only the last stage takes new keys. */
static void put_roomiest_last(struct bs_filter *filter) {
    struct bs_stage *last = bs_newest_stage(filter);
    for (struct bs_stage *stage = filter->row.stages; stage < last; stage++) {
        if (bs_stage_room(stage) > bs_stage_room(last)) {
            struct bs_stage roomier = *stage;
            *stage = *last;
            *last = roomier;
        }
    }
}

static void settle_last_stage(struct bs_filter *filter, const struct plan *plan) {
    put_roomiest_last(filter);
    struct bs_stage *last = bs_newest_stage(filter);
    if (plan->is_closed)
        bs_mark_full(last, plan->breaks_rate);
    /* A filter that may not grow keeps its capacity, even if a merge has given it a
     * second stage. */
    if (filter->row.options->flags & BITSIFT_NO_GROW && filter->row.length > 1) {
        uint64_t capacity = filter->row.options->capacity;
        uint64_t room = capacity - bs_min(bs_filter_count(filter), capacity);
        last->shape.capacity = bs_min(last->shape.capacity, bs_max(last->count + room, 1));
    }
}

static bitsift_status carry_out(struct bs_filter *filter, const struct plan *plan) {
    size_t own = filter->row.length;
    for (size_t i = own; i < plan->stage_count; i++) {
        bitsift_status status = bs_row_append_copies(&filter->row, plan->stages[i].theirs, 1);
        if (status < 0) {
            bs_row_truncate(&filter->row, own);
            return status;
        }
    }
    for (size_t i = 0; i < plan->stage_count; i++) {
        const struct planned_stage *planned = &plan->stages[i];
        struct bs_stage *stage = &filter->row.stages[i];
        stage->shape = planned->shape;
        stage->count = planned->count;
        if (i < own && planned->theirs)
            bs_overlay_bits(stage, planned->theirs);
    }
    return BITSIFT_OK;
}

bitsift_status bs_blocked_merge(struct bs_filter *filter, const struct bs_filter *other) {
    struct plan plan;
    enum obstacle obstacle;
    BS_TRY(plan_union(filter, other, &plan, &obstacle));
    struct bs_estimate estimate = estimate_union(filter, other, &plan);
    BS_TRY(carry_out(filter, &plan));
    filter->estimate = estimate;
    settle_last_stage(filter, &plan);
    return BITSIFT_OK;
}

static unsigned placements_in(const struct bs_filter *filter) {
    unsigned placements = 0;
    for (size_t i = 0; i < filter->row.length; i++)
        placements |= 1U << filter->row.stages[i].shape.geometry.placement;
    return placements;
}

#define OLD_STAGES_OBSTACLE(set)                                                                   \
    "the union would pass the first set's error rate, as " set                                     \
    " has stages that 0.1 or 0.2 made, which cannot share their bits with later ones; rebuild "    \
    "that set, or add the keys from their list"

const char *bs_blocked_merge_obstacle(const void *filter, const void *other) {
    static const char *const phrases[] = {
        [RATE] = "the union would pass the first set's error rate; " BS_WAY_TO_MERGE,
        [FIXED_SIZE] = BS_FIXED_SIZE_OBSTACLE,
        [MEMORY_CAP] = "the union would pass the first set's memory cap; merge both into a set "
                       "without a cap, or add the keys from their list",
        [STAGE_LIMIT] = "the union would pass the limit of 64 stages; rebuild the first set, "
                        "and then " BS_WAY_TO_MERGE,
    };
    struct plan plan;
    enum obstacle obstacle;
    if (plan_union(filter, other, &plan, &obstacle) == BITSIFT_OK)
        return NULL;
    unsigned ours = placements_in(filter), theirs = placements_in(other);
    if (obstacle != RATE || ours == theirs)
        return phrases[obstacle];
    return ours == 1U << BS_PRESENT_PLACEMENT ? OLD_STAGES_OBSTACLE("the set being merged in")
                                              : OLD_STAGES_OBSTACLE("the first set");
}
