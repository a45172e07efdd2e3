#include "commands.h"

#include "budget.h"
#include "statistics.h"

#include <stdio.h>

void make_room_for_items(struct items *items, size_t count, bool are_digests) {
    size_t bytes = count * (are_digests ? sizeof(bitsift_digest) : sizeof(bitsift_key));
    bool is_few = bytes <= sizeof items->few_keys;
    void *room = is_few ? items->few_keys : server.Alloc(bytes + count);
    items->count = count;
    items->strings = NULL;
    items->keys = are_digests ? NULL : room;
    items->digests = are_digests ? room : NULL;
    items->answers = is_few ? items->few_answers : (uint8_t *)room + bytes;
}

/* The room is smaller than what the server already holds for the same arguments. */
void gather_items(const struct call *call, int first, struct items *items) {
    make_room_for_items(items, (size_t)(call->argc - first), false);
    items->strings = call->argv + first;
    for (size_t i = 0; i < items->count; i++)
        items->keys[i] = bytes_of(items->strings[i]);
}

void release_items(struct items *items) {
    if (items->answers != items->few_answers)
        server.Free(items->keys ? (void *)items->keys : items->digests);
}

static bool do_repeats_change(const struct value *value, enum change change) {
    if (!is_add(change))
        return false;
    bitsift_info info = describe_value(value);
    bool counts = change == CHANGE_ADD && bitsift_abilities(info.structure) & BITSIFT_COUNTS_COPIES;
    return counts || info.flags & BITSIFT_REFRESH || bitsift_compares_texts(&info);
}

/* For all but today's adds. Only the items that changed the set are sent. */
static void log_changes(const struct call *call, enum change change, const struct items *items,
                        size_t count, bool repeats_count) {
    static const char *const commands[] = {
        [CHANGE_REMOVE] = "BITSIFT.REMOVE",
        [CHANGE_ALLOW] = "BITSIFT.ALLOW",
        [CHANGE_EXCEPT] = "BITSIFT.EXCEPT",
        [CHANGE_UNALLOW] = "BITSIFT.UNALLOW",
    };
    String **changed = server.Calloc(count, sizeof(void *));
    size_t changes = 0;
    for (size_t i = 0; i < count; i++) {
        changed[changes] = items->strings[i];
        changes += items->answers[i] == 1 || (repeats_count && items->answers[i] == 0);
    }
    if (is_add(change))
        server.Replicate(call->context, "BITSIFT.REPLAY", "slcv", call->argv[1],
                         (long long)call->rules, change == CHANGE_ADD ? "ADD" : "ADDIFNEW", changed,
                         changes);
    else
        server.Replicate(call->context, commands[change], "sv", call->argv[1], changed, changes);
    server.Free(changed);
}

void record_changes(const struct call *call, enum change change, const struct items *items,
                    size_t count) {
    size_t taken = 0, ones = 0;
    for (size_t i = 0; i < count; i++) {
        taken += items->answers[i] <= 1;
        ones += items->answers[i] == 1;
    }
    if (is_add(change))
        operations.adds += taken;
    if (change == CHANGE_REMOVE)
        operations.removals += taken;
    bool repeats_count = taken > ones && do_repeats_change(call->value, change);
    bool has_changed = ones || repeats_count;
    call->value->changes += has_changed;
    if (is_add(change) && call->rules == RULES_OF_TODAY)
        log_adds(call, change, items, count);
    else if (has_changed)
        log_changes(call, change, items, count, repeats_count);
}

/* Whether a lookup's "no" means that adding the item needs another stage. A bitmap may have the
 * item's page, an allowed item its bits, and a table room for all but its repeats. */
static bool must_grow_for_each_new_item(const struct value *value) {
    if (bitsift_bitmap_of(value->set))
        return false;
    bitsift_info info = describe_value(value);
    return !info.allowed && (!counts_copies(value) || info.count - info.repeats >= info.capacity);
}

struct item_error with_flaw_of_item(const struct call *call, const char *error, bitsift_key item) {
    bitsift_info info = describe_value(call->value);
    const char *flaw =
        bitsift_key_flaw(info.keys, info.flags, BITSIFT_TO_ADD, item.data, item.size);
    struct item_error whole;
    snprintf(whole.text, sizeof whole.text, "%s%s%s", error, flaw ? ": it " : "", flaw ? flaw : "");
    return whole;
}

struct item_error error_for_item(const struct call *call, bitsift_key item) {
    return with_flaw_of_item(call, "ERR the item is not of the filter's key kind", item);
}

static uint8_t answer_for(bitsift_status failure) {
    if (is_fault_of_item(failure))
        return ITEM_IS_BAD;
    return failure == BITSIFT_ERROR_FULL ? ITEM_MEETS_FULL : ITEM_HAS_NO_ROOM;
}

size_t add_items(const struct call *call, enum change change, bool stops_when_full,
                 struct items *items) {
    bitsift_set *set = call->value->set;
    batch_call *add = change == CHANGE_ADD ? bitsift_add_batch : bitsift_add_if_new_batch;
    bool is_stuck = false; /* each try at growing takes as long as a thousand lookups */
    size_t at = 0, refused = 0;
    expire_keys(call);
    /* After one failure there may be many, and a batch would hash its rest again for each. */
    for (size_t batch = items->count; at < items->count; batch = 1) {
        const bitsift_key *keys = items->keys + at;
        if (is_stuck && bitsift_may_contain(set, keys->data, keys->size) == BITSIFT_NO) {
            items->answers[at++] = ITEM_HAS_NO_ROOM;
            refused++;
            continue;
        }
        size_t done;
        bitsift_status status = add(set, keys, batch, items->answers + at, &done);
        at += done;
        if (status == BITSIFT_OK)
            continue;
        uint8_t answer = answer_for(status);
        items->answers[at++] = answer;
        refused += answer != ITEM_IS_BAD;
        if (answer == ITEM_MEETS_FULL && stops_when_full)
            break;
        if (answer == ITEM_HAS_NO_ROOM)
            is_stuck = must_grow_for_each_new_item(call->value);
    }
    record_changes(call, change, items, at);
    if (refused)
        note_refused_adds(call->value, refused);
    return at;
}

bitsift_status add_batch(const struct call *call, enum change change, struct items *items,
                         size_t *done) {
    expire_keys(call);
    bitsift_status status = bitsift_add_items(call->value->set, batch_of(items),
                                              change == CHANGE_ADD_IF_NEW, items->answers, done);
    record_changes(call, change, items, *done);
    if (status < 0 && !is_fault_of_item(status))
        note_refused_adds(call->value, 1);
    return status;
}

void reply_answers_as_digits(const struct call *call, struct items *items, size_t done,
                             bitsift_status status) {
    for (size_t i = 0; i < done; i++)
        items->answers[i] += '0';
    server.ReplyWithArray(call->context, status < 0 ? 3 : 1);
    server.ReplyWithStringBuffer(call->context, (const char *)items->answers, done);
    if (status < 0) {
        server.ReplyWithLongLong(call->context, status);
        server.ReplyWithSimpleString(
            call->context, status == BITSIFT_ERROR_KEY
                               ? with_flaw_of_item(call, error_for(status), items->keys[done]).text
                               : error_for(status));
    }
}
