#include "commands/screening.h"

#include "backends/status.h"
#include "common/abilities.h"

#include <stdlib.h>

static struct judge make_judge(const bitsift_info *info) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.structure = info->structure;
    options.keys = info->keys;
    options.funnel = info->funnel;
    options.flags = info->flags & BITSIFT_KEY_FLAGS;
    options.capacity = has_abilities(info->structure, BITSIFT_HAS_RATE) ? 1 : 0;
    struct judge judge = {.info = info};
    require_success(bitsift_create(&options, &judge.set), "cannot start");
    return judge;
}

static int compare_places(const void *one, const void *other) {
    const struct aside *a = one, *b = other;
    return (a->span.data > b->span.data) - (a->span.data < b->span.data);
}

static void set_invalid_keys_aside(const void *context, struct records *records) {
    enum { AT_ONCE = 256 };
    const struct judge *judge = context;
    size_t count = records->count, kept = 0, invalid = 0;
    for (size_t at = 0; at < count;) {
        bitsift_hash hashes[AT_ONCE];
        size_t valid, asked = count - at < AT_ONCE ? count - at : AT_ONCE;
        bitsift_status status =
            bitsift_hash_batch(judge->set, records->keys + at, asked, hashes, &valid);
        for (size_t i = 0; i < valid; i++, at++, kept++) {
            records->own_keys[kept] = records->keys[at];
            records->spans[kept] = records->spans[at];
        }
        if (status == BITSIFT_OK)
            continue;
        if (status == BITSIFT_ERROR_MEMORY)
            require_success(status, "cannot go on");
        if (invalid++ < SHOWN_INVALID_LINES)
            fail_at_key(&records->reasons[records->reason_count++], records, at, status,
                        judge->info, NULL);
        set_aside(records, (struct aside){.kind = ASIDE_INVALID, .span = records->spans[at++]});
    }
    records->count = kept;
    records->keys = records->own_keys;
    if (invalid)
        qsort(records->asides, records->aside_count, sizeof *records->asides, compare_places);
}

static bool takes_any_key(const bitsift_info *info) {
    return info->keys == BITSIFT_KEYS_TEXT && info->funnel != BITSIFT_FUNNEL_CHARS;
}

void begin_screening(struct judge *judge, const struct target *target, const struct lists *lists,
                     struct job *job) {
    *judge = (struct judge){0};
    /* A lookup takes any key: one that is not of the set's kind is absent. */
    if (!lists->syntax.skips_invalid || job->only_looks_up || takes_any_key(&target->info))
        return;
    *judge = make_judge(&target->info);
    job->screen = set_invalid_keys_aside;
    job->screen_context = judge;
}

void end_screening(struct judge *judge) {
    bitsift_free(judge->set);
}
