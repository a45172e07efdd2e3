/* What replicas and the AOF get of an add or a merge.
 *
 * A later release may repeat it with other sizes and other false positives, and must lose no key.
 * So the log has every item that a filter took, even one that it called a repeat, as that may have
 * been a false positive. A merge may not be possible at all under other rules, so the log has its
 * result. Only a bitmap, which is exact, needs neither.
 *
 * The number after the key is the kind of log: 2 for 0.1, which sent plain commands, 3 for 0.2, and
 * 4 from 0.3 on.
 *
 * - BITSIFT.REPLAY key 4 RESERVE option value... names every option, and the rules for keys.
 *   PRESET_RATE 1 says that nobody chose the rate.
 * - BITSIFT.REPLAY key 4 PUT form items [answers time] adds packed items.
 * - BITSIFT.REPLAY key 4 PUTEACH item... is the same, with a word for each item.
 * - BITSIFT.REPLAY key 4 EXPIRE time moves a window's clock on, in milliseconds since 1970.
 * - BITSIFT.REPLAYMERGE key 4 source... merges bitmaps. Any other merge is logged as UNLINK,
 *   BITSIFT.LOADCHUNK and PEXPIREAT.
 * - Kinds 2 and 3 have RESERVE, ADD, ADDIFNEW, EXPIRE and REPLAYMERGE. They have only the new
 *   items, so their reader needs that release's sizes and bits.
 *
 * A reader of kind 4 may choose its own sizes, growth, placement and automatic seed. It must keep
 * the normal forms, the hashes and the bands of each similarity, and must not refuse an item.
 *
 * PUT has `answers` for a window, and for a table that was to count no further copies. An item with
 * a "1" was new, and starts its age or counts a copy even if the reader takes it for a repeat. One
 * with a "0" is added if the reader lacks it, but does not move a window of keys on. `time` is that
 * of the add in a window of time, and otherwise 0. */
#include "commands.h"

#include "budget.h"
#include "statistics.h"

#include <string.h>

/* In the log, the set's own RESERVE says how the digests were made. */
#define FORM_IN_LOG "DIGESTS"

static bool is_exact(const bitsift_info *info) {
    return bitsift_abilities(info->structure) & BITSIFT_KEEPS_KEYS;
}

/* Whether it matters later on that an item was called new. */
static bool needs_answers(const bitsift_info *info, enum change change) {
    uint32_t abilities = bitsift_abilities(info->structure);
    return abilities & BITSIFT_FORGETS ||
           (abilities & BITSIFT_COUNTS_COPIES && change == CHANGE_ADD_IF_NEW);
}

/* The server passes a command's own words on without a copy. Packing saves five bytes an item, but
 * slows an add of 500 URLs by a tenth. The first item stands for all. */
static bool are_long_words(const struct items *items) {
    enum { LEAST_BYTES = 32 };
    return items->strings && items->keys[0].size >= LEAST_BYTES;
}

void log_adds(const struct call *call, enum change change, const struct items *items,
              size_t count) {
    bitsift_info info = describe_value(call->value);
    uint8_t *is_logged = server.Alloc(2 * count + 1), *answers = is_logged + count;
    size_t logged = 0;
    for (size_t i = 0, least = is_exact(&info); i < count; i++) {
        is_logged[i] = items->answers[i] >= least && items->answers[i] <= 1;
        answers[logged] = (uint8_t)('0' + items->answers[i]);
        logged += is_logged[i];
    }
    if (logged && logged == count && are_long_words(items) && !needs_answers(&info, change)) {
        server.Replicate(call->context, "BITSIFT.REPLAY", "slcv", call->argv[1],
                         (long long)call->rules, "PUTEACH", items->strings, count);
    } else if (logged) {
        struct packed packed = pack_items(items, count, is_logged);
        const char *format = needs_answers(&info, change) ? "slccbbl" : "slccb";
        server.Replicate(call->context, "BITSIFT.REPLAY", format, call->argv[1],
                         (long long)call->rules, "PUT",
                         packed.has_digests ? FORM_IN_LOG : FORM_OF_KEYS, packed.bytes.data,
                         packed.bytes.size, answers, logged, (long long)call->time);
        server.Free((void *)packed.bytes.data);
    }
    server.Free(is_logged);
}

static bool read_answers(const String *text, struct items *items) {
    bitsift_key digits = bytes_of(text);
    if (digits.size != items->count || strspn(digits.data, "01") != digits.size)
        return false;
    for (size_t i = 0; i < items->count; i++)
        items->answers[i] = ((const char *)digits.data)[i] == '1';
    return true;
}

static void add_again(struct call *call, const struct items *items, bool has_answers,
                      uint64_t time) {
    tell_time(call, time);
    expire_keys(call);
    bitsift_status status =
        bitsift_add_again(call->value->set, batch_of(items), has_answers ? items->answers : NULL);
    operations.adds += items->count;
    call->value->changes++;
    server.ReplicateVerbatim(call->context);
    if (status < 0)
        reply_error(call, error_for(status));
    else
        reply_ok(call);
}

void replay_adds(struct call *call) {
    enum { FORM = 4, ITEMS, ANSWERS, TIME };
    if (!require_set(call))
        return;
    bitsift_info info = describe_value(call->value);
    bool has_digests = is_word(call->argv[FORM], FORM_IN_LOG);
    bool has_answers = call->argc == TIME + 1 && needs_answers(&info, CHANGE_ADD_IF_NEW);
    uint64_t time = 0;
    struct items items;
    if ((has_digests ? !bitsift_takes_digests(&info) : !is_word(call->argv[FORM], FORM_OF_KEYS)) ||
        (has_answers ? !read_number(call->argv[TIME], BITSIFT_MAX_TIME, &time)
                     : call->argc != ITEMS + 1) ||
        !unpack_items((struct packed){has_digests, bytes_of(call->argv[ITEMS])},
                      is_replayed(call) ? SIZE_MAX : MOST_PACKED_ITEMS, &items)) {
        reply_error(call, "ERR syntax error");
        return;
    }
    if (has_answers && !read_answers(call->argv[ANSWERS], &items))
        reply_error(call, "ERR syntax error");
    else
        add_again(call, &items, has_answers, time);
    release_items(&items);
}

void replay_each_add(struct call *call) {
    if (!require_set(call))
        return;
    struct items items;
    gather_items(call, 4, &items);
    add_again(call, &items, false, 0);
    release_items(&items);
}

static void log_chunk(void *context, uint64_t iterator, const void *bytes, size_t size) {
    const struct call *call = context;
    server.Replicate(call->context, "BITSIFT.LOADCHUNK", "slb", call->argv[1], (long long)iterator,
                     bytes, size);
}

/* The server wraps these commands in one transaction. */
void log_merge(struct call *call, int first_source) {
    bitsift_info info = describe_value(call->value);
    if (call->rules != RULES_OF_TODAY || is_exact(&info)) {
        server.Replicate(call->context, "BITSIFT.REPLAYMERGE", "slv", call->argv[1],
                         (long long)call->rules, call->argv + first_source,
                         (size_t)(call->argc - first_source));
        return;
    }
    close_budget(); /* the merge is made, so saving it must not fail */
    server.Replicate(call->context, "UNLINK", "s", call->argv[1]);
    visit_chunks(call->value, log_chunk, call);
    long long expiry = server.GetAbsExpire(call->key);
    if (expiry >= 0)
        server.Replicate(call->context, "PEXPIREAT", "sl", call->argv[1], expiry);
}
