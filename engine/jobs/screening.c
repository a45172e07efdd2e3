#include "jobs/screening.h"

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
    return hold_set(set);
}

static void spell_out_name(const void *info, bitsift_key text, struct records *records) {
    char *room = room_in_key(records, BITSIFT_NAME_ROOM);
    bitsift_key name = bitsift_spell_out_name(((const bitsift_info *)info)->keys, text, room);
    if (name.data == room) {
        extend_key(records, name.size);
        finish_key(records);
    }
    add_key(records, name);
}

static int compare_places(const void *one, const void *other) {
    const struct aside *a = one, *b = other;
    return (a->span.data > b->span.data) - (a->span.data < b->span.data);
}

static void stop_at(const struct judge *judge, struct records *records, size_t key,
                    bitsift_status status) {
    fail_at_key(&records->failure, records, key, status, judge->info, NULL);
    while (records->aside_count &&
           records->asides[records->aside_count - 1].span.data > place_of_key(records, key))
        records->aside_count--;
    records->count = record_of_key(records, key);
    records->key_count = start_of_keys(records, records->count);
}

/* Moves `*key` on to the first that does not pass, and returns its status. */
static bitsift_status find_invalid(const struct judge *judge, const struct records *records,
                                   size_t *key) {
    size_t valid;
    bitsift_status status = bitsift_vet_batch(judge->set, judge->use, records->keys + *key,
                                              records->key_count - *key, &valid);
    if (status == BITSIFT_ERROR_MEMORY)
        require_success(status, "cannot go on");
    *key += valid;
    return status;
}

static void screen(const void *context, struct records *records) {
    const struct judge *judge = context;
    size_t key = 0, invalid = 0;
    bool has_marks = false;
    for (bitsift_status status;
         key < records->key_count && (status = find_invalid(judge, records, &key)) < 0;) {
        size_t record = record_of_key(records, key);
        bitsift_key *span = &records->spans[record];
        if (!records->may_hold_comments || !is_comment_if_absent(*span, records->keys[key])) {
            if (!judge->skips_invalid) {
                stop_at(judge, records, key, status);
                break;
            }
            if (invalid++ < SHOWN_INVALID_LINES)
                fail_at_key(&records->reasons[records->reason_count++], records, key, status,
                            judge->info, NULL);
            set_aside(records, (struct aside){.kind = ASIDE_INVALID, .span = *span});
        }
        span->data = NULL;
        has_marks = true;
        key = start_of_keys(records, record + 1);
    }
    if (has_marks)
        remove_marked_records(records);
    if (invalid)
        qsort(records->asides, records->aside_count, sizeof *records->asides, compare_places);
}

static bool takes_any_key(const bitsift_info *info, bitsift_key_use use) {
    return info->keys == BITSIFT_KEYS_TEXT && info->funnel != BITSIFT_FUNNEL_CHARS &&
           !(use == BITSIFT_TO_ADD && info->flags & BITSIFT_IGNORE_CASE);
}

void begin_screening(struct judge *judge, const struct target *target, const struct lists *lists,
                     struct pass *pass) {
    const bitsift_info *info = &target->info;
    *judge = (struct judge){
        .info = info, .use = pass->use, .skips_invalid = lists->syntax.skips_invalid};
    if (pass->takes_any_name && is_blocklist_kind(info->keys))
        pass->key_maker = (struct key_maker){spell_out_name, info};
    /* A lookup refuses nothing by itself. With --answers that is right, as each line needs one. */
    bool vets =
        pass->use == BITSIFT_TO_LOOK_UP ? pass->printing != PRINT_ANSWERS : judge->skips_invalid;
    if (!vets || takes_any_key(info, pass->use))
        return;
    judge->set = make_judging_set(info);
    pass->screen = screen;
    pass->screen_context = judge;
}
