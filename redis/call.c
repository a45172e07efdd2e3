#include "commands.h"

#include "budget.h"
#include "settings.h"

#include <inttypes.h>
#include <stdio.h>

static const char wrong_type[] =
    "WRONGTYPE Operation against a key holding the wrong kind of value";

void open_call_key(struct call *call, String *name, int mode) {
    call->key = server.OpenKey(call->context, name, mode);
    int type = server.KeyType(call->key);
    bool is_ours = type == KEY_IS_MODULE && server.ModuleTypeGetType(call->key) == value_type;
    call->value = is_ours ? server.ModuleTypeGetValue(call->key) : NULL;
    call->is_other_type = !is_ours && type != KEY_IS_EMPTY;
}

void reply_error(const struct call *call, const char *error) {
    server.ReplyWithError(call->context, error);
}

void reply_ok(const struct call *call) {
    server.ReplyWithSimpleString(call->context, "OK");
}

void reply_why_no_set(const struct call *call) {
    if (!call->value)
        reply_error(call, call->is_other_type ? wrong_type : REPLY_NOT_FOUND);
    else if (call->value->kind == VALUE_UPLOAD)
        reply_error(call, "ERR the filter is still being loaded by BF.LOADCHUNK");
    else
        reply_error(call, "ERR the filter is sharded; BITSIFT.INFO names the keys of its shards");
}

bool require_free_key(const struct call *call) {
    if (call->value || call->is_other_type)
        reply_error(call, call->value ? REPLY_EXISTS : wrong_type);
    return !call->value && !call->is_other_type;
}

void store_value(struct call *call, struct value *value) {
    server.ModuleTypeSetValue(call->key, value_type, value);
    call->value = value;
}

static void replicate_creation(const struct call *call, const bitsift_options *options) {
    char rate[32], seed[24];
    snprintf(rate, sizeof rate, "%.17g", options->error_rate);
    snprintf(seed, sizeof seed, "%" PRIu64, options->seed);
    server.Replicate(
        call->context, "BITSIFT.REPLAY", "slcccccccccccclclclclclclcl", call->argv[1],
        (long long)call->rules, "RESERVE", "STRUCTURE", bitsift_structure_name(options->structure),
        "KEYS", bitsift_key_kind_name(options->keys), "FUNNEL",
        bitsift_funnel_name(options->funnel), "ERROR_RATE", rate, "SEED", seed, "CAPACITY",
        (long long)options->capacity, "MAX_BYTES", (long long)options->max_bytes, "GROWTH",
        (long long)options->growth, "BITS", (long long)options->bits, "HASHES",
        (long long)options->hashes, "GROW", (long long)!(options->flags & BITSIFT_NO_GROW), "GUESS",
        (long long)((options->flags & BITSIFT_CAPACITY_GUESS) != 0));
}

bitsift_status create_at_key(struct call *call, bitsift_options options) {
    bitsift_set *set;
    options.allocator = &server_allocator;
    options.imitated_version = imitated_version(call);
    /* A bitmap's default cap is half the machine's memory, which a replica may not share. */
    if (options.structure == BITSIFT_BITMAP && !options.max_bytes)
        options.max_bytes = (uint64_t)settings.max_filter_bytes;
    bitsift_status status = bitsift_create(&options, &set);
    if (status == BITSIFT_OK) {
        bitsift_imitate(set, 0);
        store_value(call, value_holding(set));
        replicate_creation(call, &options);
    }
    return status;
}
