#include "commands.h"

#include "statistics.h"

#include <stdio.h>

void gather_items(const struct call *call, int first, struct items *items) {
    size_t count = items->count = (size_t)(call->argc - first);
    items->strings = call->argv + first;
    /* Smaller than what the server already holds for the same arguments. */
    items->keys =
        count <= FEW_ITEMS ? items->few_keys : server.Calloc(count, sizeof(bitsift_key) + 1);
    items->answers = count <= FEW_ITEMS ? items->few_answers : (uint8_t *)(items->keys + count);
    for (size_t i = 0; i < count; i++)
        items->keys[i].data = server.StringPtrLen(items->strings[i], &items->keys[i].size);
}

void release_items(struct items *items) {
    if (items->keys != items->few_keys)
        server.Free(items->keys);
}

static void replicate(const struct call *call, enum change change, String **items, size_t count) {
    static const char *const commands[] = {
        [CHANGE_REMOVE] = "BITSIFT.REMOVE",
        [CHANGE_ALLOW] = "BITSIFT.ALLOW",
        [CHANGE_EXCEPT] = "BITSIFT.EXCEPT",
        [CHANGE_UNALLOW] = "BITSIFT.UNALLOW",
    };
    if (is_add(change))
        server.Replicate(call->context, "BITSIFT.REPLAY", "slcv", call->argv[1],
                         (long long)call->rules, change == CHANGE_ADD ? "ADD" : "ADDIFNEW", items,
                         count);
    else
        server.Replicate(call->context, commands[change], "sv", call->argv[1], items, count);
    call->value->changes++;
}

static bool do_repeats_change(const struct value *value, enum change change) {
    if (!is_add(change))
        return false;
    bitsift_info info = describe_value(value);
    bool counts = change == CHANGE_ADD && bitsift_abilities(info.structure) & BITSIFT_COUNTS_COPIES;
    return counts || info.flags & BITSIFT_REFRESH;
}

void record_changes(const struct call *call, enum change change, const struct items *items,
                    size_t count) {
    String *few[FEW_ITEMS],
        **changed = count <= FEW_ITEMS ? few : server.Calloc(count, sizeof(void *));
    bool repeats_count = do_repeats_change(call->value, change);
    size_t changes = 0, taken = 0;
    for (size_t i = 0; i < count; i++) {
        taken += items->answers[i] <= 1;
        changed[changes] = items->strings[i];
        changes += items->answers[i] == 1 || (repeats_count && items->answers[i] == 0);
    }
    if (is_add(change))
        operations.adds += taken;
    if (change == CHANGE_REMOVE)
        operations.removals += taken;
    if (changes)
        replicate(call, change, changed, changes);
    if (changed != few)
        server.Free(changed);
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
