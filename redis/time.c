/* The time of a set with a window.
 *
 * A lookup goes by this server's clock, on a replica too, and changes nothing. Only an add on the
 * primary makes keys expire for good, and it sends that time on as a command of its own. So whoever
 * repeats the changes, however much later, never looks at a clock for them. */
#include "commands.h"

#include "freeing.h"

static enum window_kind describe_window(const struct value *value) {
    bitsift_info info = describe_value(value);
    if (info.window)
        return WINDOW_OF_TIME;
    return info.window_keys ? WINDOW_OF_KEYS : WINDOW_NONE;
}

static enum window_kind window_of(const struct call *call) {
    struct value *value = call->value;
    if (!value || !value->set)
        return WINDOW_NONE;
    if (value->window == WINDOW_NOT_YET_KNOWN)
        value->window = describe_window(value);
    return value->window;
}

void tell_time(struct call *call, uint64_t milliseconds) {
    if (window_of(call) != WINDOW_OF_TIME)
        return;
    call->time = milliseconds;
    bitsift_tell_time(call->value->set, milliseconds);
}

void tell_clock_time(struct call *call) {
    if (window_of(call) == WINDOW_OF_TIME)
        tell_time(call, (uint64_t)server.Milliseconds());
}

void expire_keys(const struct call *call) {
    if (window_of(call) == WINDOW_NONE)
        return;
    defer_frees(); /* with a window of keys, it is the add itself that drops stages */
    if (bitsift_expire(call->value->set) != BITSIFT_YES)
        return;
    server.Replicate(call->context, "BITSIFT.REPLAY", "slcl", call->argv[1], (long long)call->rules,
                     "EXPIRE", (long long)call->time);
    call->value->changes++;
}
