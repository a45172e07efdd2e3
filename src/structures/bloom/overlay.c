#include "structures/bloom/overlay.h"

#include "base/status.h"
#include "structures/bloom/measure.h"
#include "structures/options.h"

#include <math.h>

uint64_t bs_overlaid_count(const struct bs_stage *ours, const struct bs_stage *theirs) {
    const struct bs_stage *larger = ours->count >= theirs->count ? ours : theirs;
    struct bs_measurement both = bs_measure_union(ours, theirs);
    uint64_t capacity = ours->shape.capacity, count = larger->count;
    bool fits =
        both.error_rate <= ours->shape.error_rate || ours->count + theirs->count <= capacity;
    bool smaller_adds_bits = both.set_bits != bs_measure(larger).set_bits;
    if (smaller_adds_bits)
        count = (uint64_t)fmin(fmax(both.keys, (double)count), (double)ours->shape.bytes * 8);
    else if (larger == ours && count <= capacity)
        fits = true; /* our stage stays as it is */
    return fits ? bs_min(count, capacity) : bs_max(count, capacity + 1);
}

double bs_keys_gained(const struct bs_stage *ours, const struct bs_stage *theirs,
                      uint64_t overlaid_count) {
    if (overlaid_count < ours->shape.capacity)
        return (double)overlaid_count - (double)ours->count;
    /* A count stops at the capacity while the rate still holds, so here the bits must tell. */
    double after = bs_measure_union(ours, theirs).keys;
    double before = bs_stage_room(ours) ? (double)ours->count : bs_measure(ours).keys;
    return isinf(after) ? (double)theirs->count : after - before;
}

void bs_overlay_bits(struct bs_stage *ours, const struct bs_stage *theirs) {
    for (size_t word = 0; word < ours->shape.bytes / 8; word++)
        ours->bits.words[word] |= theirs->bits.words[word];
    bs_dense_change_all(&ours->bits);
}

struct bs_estimate bs_estimate_union(const struct bs_filter *ours, const struct bs_filter *theirs,
                                     double distinct, double counted) {
    double our_keys = (double)bs_filter_count(ours), their_keys = (double)bs_filter_count(theirs);
    if (our_keys > 0)
        distinct = fmax(distinct, fmax(our_keys, their_keys));
    else
        distinct = their_keys;
    bool may_share_keys = our_keys > 0 && their_keys > 0;
    return (struct bs_estimate){
        .is_needed = ours->estimate.is_needed || theirs->estimate.is_needed || may_share_keys,
        .excess = (int64_t)fmin(fmax(counted - distinct, -BS_MAX_COUNT), BS_MAX_COUNT),
    };
}

bitsift_status bs_filter_merge(bs_merger *merge, struct bs_filter *ours,
                               const struct bs_filter *theirs) {
    if (bs_imitates_0_1(ours->row.options))
        BS_TRY(bs_filter_merge_as_0_1(ours, theirs));
    else
        BS_TRY(merge(ours, theirs));
    /* The stages may have changed places, which a commit cannot append. */
    for (size_t i = 0; i < ours->row.length; i++)
        ours->row.stages[i].bits.region.is_reshaped = true;
    return BITSIFT_OK;
}
