/* The time of a set with a window.
 *
 * A lookup goes by this server's clock, on a replica too, and changes nothing. Only an add on the
 * primary makes keys expire for good, and it sends that time on as a command of its own. So whoever
 * repeats the changes, however much later, never looks at a clock for them. */
#include "commands.h"

#include "freeing.h"

static bool may_have_window(const struct call *call) {
    return call->value && call->value->set && !call->value->has_no_window;
}

void tell_time(struct call *call, uint64_t milliseconds) {
    if (!may_have_window(call))
        return;
    call->time = milliseconds;
    if (bitsift_tell_time(call->value->set, milliseconds) == BITSIFT_NO)
        call->value->has_no_window = !describe_value(call->value).window_keys;
}

void tell_clock_time(struct call *call) {
    if (may_have_window(call))
        tell_time(call, (uint64_t)server.Milliseconds());
}

void expire_keys(const struct call *call) {
    if (!may_have_window(call))
        return;
    defer_frees(); /* with a window of keys, it is the add itself that drops stages */
    if (bitsift_expire(call->value->set) != BITSIFT_YES)
        return;
    server.Replicate(call->context, "BITSIFT.REPLAY", "slcl", call->argv[1], (long long)call->rules,
                     "EXPIRE", (long long)call->time);
    call->value->changes++;
}
