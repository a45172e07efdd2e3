#include "commands.h"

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

void replicate_changes(const struct call *call, enum change change, const struct items *items,
                       size_t count) {
    String *few[FEW_ITEMS],
        **changed = count <= FEW_ITEMS ? few : server.Calloc(count, sizeof(void *));
    size_t changes = 0;
    for (size_t i = 0; i < count; i++) {
        changed[changes] = items->strings[i];
        changes += items->answers[i] == 1;
    }
    if (changes && change == CHANGE_ADD)
        server.Replicate(call->context, "BITSIFT.REPLAY", "slcv", call->argv[1],
                         (long long)call->rules, "ADD", changed, changes);
    else if (changes)
        server.Replicate(call->context,
                         change == CHANGE_ALLOW ? "BITSIFT.ALLOW" : "BITSIFT.UNALLOW", "sv",
                         call->argv[1], changed, changes);
    call->value->changes += changes > 0;
    if (changed != few)
        server.Free(changed);
}
