#include "commands/screening.h"

#include "backends/status.h"
#include "common/abilities.h"
#include "records/comments.h"

#include <stdlib.h>

/* Of the filters, only Guava's refuse keys of their own. */
static bitsift_set *make_judging_set(const bitsift_info *info) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.keys = info->keys;
    options.funnel = info->funnel;
    options.flags = info->flags & BITSIFT_KEY_FLAGS;
    bool is_filter = has_abilities(info->structure, BITSIFT_HAS_RATE);
    if (!is_filter || has_abilities(info->structure, BITSIFT_MATCHES_GUAVA))
        options.structure = info->structure;
    if (is_filter) {
        options.capacity = 1;
        options.error_rate = 0.1;
    }
    bitsift_set *set;
    require_success(bitsift_create(&options, &set), "cannot start");
    return set;
}

static void take_own_keys(struct records *records) {
    if (records->keys != records->own_keys)
        memcpy(records->own_keys, records->keys, records->count * sizeof *records->keys);
    records->keys = records->own_keys;
}

static void spell_out_names(bitsift_key_kind kind, struct records *records) {
    for (size_t i = 0; i < records->count; i++) {
        char room[BITSIFT_NAME_ROOM];
        bitsift_key name = bitsift_spell_out_name(kind, records->keys[i], room);
        if (name.data != room)
            continue;
        take_own_keys(records);
        memcpy(room_in_key(records, name.size), room, name.size);
        extend_key(records, name.size);
        records->own_keys[i] = finish_key(records);
    }
}

static int compare_places(const void *one, const void *other) {
    const struct aside *a = one, *b = other;
    return (a->span.data > b->span.data) - (a->span.data < b->span.data);
}

static void stop_at(const struct judge *judge, struct records *records, size_t index,
                    bitsift_status status) {
    fail_at_key(&records->failure, records, index, status, judge->info, NULL);
    while (records->aside_count &&
           records->asides[records->aside_count - 1].span.data > records->spans[index].data)
        records->aside_count--;
}

/* Moves the records that pass up to `*kept`, and returns the status of the first that does not. */
static bitsift_status keep_valid(const struct judge *judge, struct records *records, size_t *at,
                                 size_t *kept) {
    size_t valid;
    bitsift_status status = bitsift_vet_batch(judge->set, judge->use, records->keys + *at,
                                              records->count - *at, &valid);
    if (status == BITSIFT_ERROR_MEMORY)
        require_success(status, "cannot go on");
    if (*kept < *at) {
        take_own_keys(records);
        memmove(records->own_keys + *kept, records->own_keys + *at, valid * sizeof(bitsift_key));
        memmove(records->spans + *kept, records->spans + *at, valid * sizeof(bitsift_key));
    }
    *at += valid;
    *kept += valid;
    return status;
}

static void take_out_invalid(const struct judge *judge, struct records *records) {
    size_t at = 0, kept = 0, invalid = 0;
    for (bitsift_status status; (status = keep_valid(judge, records, &at, &kept)) < 0; at++) {
        if (records->may_hold_comments && is_comment_if_absent(records, at))
            continue;
        if (!judge->skips_invalid) {
            stop_at(judge, records, at, status);
            break;
        }
        if (invalid++ < SHOWN_INVALID_LINES)
            fail_at_key(&records->reasons[records->reason_count++], records, at, status,
                        judge->info, NULL);
        set_aside(records, (struct aside){.kind = ASIDE_INVALID, .span = records->spans[at]});
    }
    records->count = kept;
    if (invalid)
        qsort(records->asides, records->aside_count, sizeof *records->asides, compare_places);
}

static void screen(const void *context, struct records *records) {
    const struct judge *judge = context;
    if (judge->spells_out_names)
        spell_out_names(judge->info->keys, records);
    if (judge->set && records->count)
        take_out_invalid(judge, records);
}

static bool takes_any_key(const bitsift_info *info, bitsift_key_use use) {
    return info->keys == BITSIFT_KEYS_TEXT && info->funnel != BITSIFT_FUNNEL_CHARS &&
           !(use == BITSIFT_TO_ADD && info->flags & BITSIFT_IGNORE_CASE);
}

void begin_screening(struct judge *judge, const struct target *target, const struct lists *lists,
                     struct job *job) {
    const bitsift_info *info = &target->info;
    *judge =
        (struct judge){.info = info,
                       .use = job->use,
                       .skips_invalid = lists->syntax.skips_invalid,
                       .spells_out_names = job->takes_any_name && is_blocklist_kind(info->keys)};
    /* A lookup refuses nothing by itself. With --answers that is right, as each line needs one. */
    bool vets =
        job->use == BITSIFT_TO_LOOK_UP ? job->printing != PRINT_ANSWERS : judge->skips_invalid;
    if (vets && !takes_any_key(info, job->use))
        judge->set = make_judging_set(info);
    if (judge->set || judge->spells_out_names) {
        job->screen = screen;
        job->screen_context = judge;
    }
}

void end_screening(struct judge *judge) {
    bitsift_free(judge->set);
}
