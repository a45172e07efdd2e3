/* The BF commands, with RedisBloom 8's arguments, replies and error texts. */
#include "commands.h"

#include "budget.h"
#include "settings.h"
#include "statistics.h"

#include <ctype.h>
#include <string.h>

struct request {
    double error_rate;
    long long capacity, expansion;
    bool has_own_rate;
};

static struct request default_request(void) {
    return (struct request){settings.error_rate, settings.initial_size, settings.expansion, false};
}

static bool create(struct call *call, struct request request) {
    bitsift_options options = BITSIFT_OPTIONS_INIT;
    options.error_rate = request.error_rate < 0.25 ? request.error_rate : 0.25;
    options.capacity = (uint64_t)request.capacity;
    options.growth = (uint32_t)request.expansion;
    options.flags = request.expansion ? 0 : BITSIFT_NO_GROW;
    options.flags |= request.has_own_rate ? 0 : BITSIFT_PRESET_RATE;
    bitsift_status status = create_at_key(call, options);
    if (status < 0)
        reply_error(call, status == BITSIFT_ERROR_ARGUMENT
                              ? "ERR error rate must be at least 1e-24"
                              : "ERR Insufficient memory to create filter");
    return status == BITSIFT_OK;
}

/* Returns an error, or NULL. */
static const char *read_reserve(const struct call *call, struct request *request) {
    if (server.StringToDouble(call->argv[2], &request->error_rate) != SERVER_OK)
        return "ERR bad error rate";
    if (request->error_rate <= 0 || request->error_rate >= 1)
        return "ERR error rate must be in the range (0.000000, 1.000000)";
    request->has_own_rate = true;
    if (server.StringToLongLong(call->argv[3], &request->capacity) != SERVER_OK)
        return "ERR bad capacity";
    if (!is_between(request->capacity, 1, MAX_BF_CAPACITY))
        return "ERR capacity must be in the range [1, 1073741824]";
    bool is_fixed = false, has_expansion = false;
    for (int i = 4; i < call->argc; i++) {
        is_fixed |= is_word(call->argv[i], "NONSCALING");
        if (has_expansion || !is_word(call->argv[i], "EXPANSION"))
            continue;
        has_expansion = true;
        if (++i == call->argc)
            return "ERR no expansion";
        if (server.StringToLongLong(call->argv[i], &request->expansion) != SERVER_OK)
            return "ERR bad expansion";
    }
    if (is_fixed && has_expansion && request->expansion)
        return "Nonscaling filters cannot expand";
    request->expansion = is_fixed ? 0 : request->expansion;
    return is_between(request->expansion, 0, MAX_BF_EXPANSION)
               ? NULL
               : "ERR expansion must be in the range [0, 32768]";
}

void bf_reserve(struct call *call) {
    struct request request = default_request();
    const char *error = read_reserve(call, &request);
    if (error)
        reply_error(call, error);
    else if (require_free_key(call) && create(call, request))
        reply_ok(call);
}

static void reply_answers(const struct call *call, const struct items *items, size_t count,
                          bool is_array) {
    static const char *const errors[] = {
        [ITEM_HAS_NO_ROOM] = "ERR problem inserting into filter",
        [ITEM_MEETS_FULL] = "ERR non scaling filter is full",
    };
    if (is_array)
        server.ReplyWithArray(call->context, (long)count);
    for (size_t i = 0; i < count; i++) {
        uint8_t answer = items->answers[i];
        if (answer <= 1)
            server.ReplyWithBool(call->context, answer);
        else if (answer == ITEM_IS_BAD)
            reply_error(call, error_for_item(call, items->keys[i]).text);
        else
            reply_error(call, errors[answer]);
    }
}

/* Without a request, a missing key is an error. */
static void add(struct call *call, int first, const struct request *request, bool is_array) {
    if (request && !call->value && !call->is_other_type && !create(call, *request))
        return;
    if (!require_set(call))
        return;
    struct items items;
    gather_items(call, first, &items);
    size_t count = add_items(call, CHANGE_ADD, true, &items);
    reply_answers(call, &items, count, is_array);
    release_items(&items);
}

void bf_add(struct call *call) {
    struct request request = default_request();
    add(call, 2, &request, false);
}

void bf_madd(struct call *call) {
    struct request request = default_request();
    add(call, 2, &request, true);
}

enum insert_word { ITEMS, CAPACITY, ERROR, EXPANSION, NOCREATE, NONSCALING, UNKNOWN };

/* RedisBloom goes by the first letters, and scripts rely on that. */
static enum insert_word read_insert_word(const String *word) {
    size_t size;
    const char *text = server.StringPtrLen(word, &size);
    switch (size ? tolower((unsigned char)text[0]) : 0) {
    case 'i':
        return ITEMS;
    case 'c':
        return CAPACITY;
    case 'e':
        return size > 1 && tolower((unsigned char)text[1]) == 'r' ? ERROR : EXPANSION;
    case 'n':
        return size > 2 && tolower((unsigned char)text[2]) == 'c' ? NOCREATE : NONSCALING;
    default:
        return UNKNOWN;
    }
}

static const char *read_insert_value(enum insert_word word, const String *value,
                                     struct request *request) {
    if (word == ERROR) {
        request->has_own_rate = true;
        bool is_number = server.StringToDouble(value, &request->error_rate) == SERVER_OK;
        return is_number && request->error_rate > 0 && request->error_rate < 1 ? NULL
                                                                               : "Bad error rate";
    }
    if (word == CAPACITY) {
        bool is_number = server.StringToLongLong(value, &request->capacity) == SERVER_OK;
        return is_number && is_between(request->capacity, 1, MAX_BF_CAPACITY) ? NULL
                                                                              : "Bad capacity";
    }
    bool is_number = server.StringToLongLong(value, &request->expansion) == SERVER_OK;
    return is_number && is_between(request->expansion, 0, MAX_BF_EXPANSION) ? NULL
                                                                            : "Bad expansion";
}

void bf_insert(struct call *call) {
    struct request request = default_request();
    bool may_create = true, is_fixed = false;
    int at = 2;
    for (; at < call->argc; at++) {
        enum insert_word word = read_insert_word(call->argv[at]);
        if (word == ITEMS)
            break;
        const char *error = word == UNKNOWN ? "Unknown argument received" : NULL;
        may_create &= word != NOCREATE;
        is_fixed |= word == NONSCALING;
        bool takes_value = word == CAPACITY || word == ERROR || word == EXPANSION;
        if (takes_value)
            at++;
        if (takes_value && at < call->argc)
            error = read_insert_value(word, call->argv[at], &request);
        if (error) {
            reply_error(call, error);
            return;
        }
    }
    request.expansion = is_fixed ? 0 : request.expansion;
    if (at + 1 >= call->argc)
        server.WrongArity(call->context);
    else
        add(call, at + 1, may_create ? &request : NULL, true);
}

static void look_up(const struct call *call, bool is_array) {
    if (call->value && !require_set(call))
        return;
    struct items items;
    gather_items(call, 2, &items);
    memset(items.answers, 0, items.count);
    bitsift_status status = BITSIFT_OK;
    operations.lookups += items.count;
    if (call->value)
        status =
            bitsift_may_contain_batch(call->value->set, items.keys, items.count, items.answers);
    if (status < 0)
        reply_error(call, error_for(status));
    else
        reply_answers(call, &items, items.count, is_array);
    release_items(&items);
}

void bf_exists(struct call *call) {
    look_up(call, false);
}

void bf_mexists(struct call *call) {
    look_up(call, true);
}

void bf_card(struct call *call) {
    if (!call->value && !call->is_other_type)
        server.ReplyWithLongLong(call->context, 0);
    else if (require_set(call))
        server.ReplyWithLongLong(call->context, (long long)describe_value(call->value).count);
}

void bf_info(struct call *call) {
    enum { FIELDS = 5, EXPANSION_FIELD = 4 };
    /* Exactly these, in this order: some clients read by position, and some fail on any other. */
    static const char *const labels[FIELDS] = {"Capacity", "Size", "Number of filters",
                                               "Number of items inserted", "Expansion rate"};
    static const char *const words[FIELDS] = {"CAPACITY", "SIZE", "FILTERS", "ITEMS", "EXPANSION"};
    if (!require_set(call))
        return;
    bitsift_info info = describe_value(call->value);
    uint64_t values[FIELDS] = {info.capacity, value_bytes(call->value), info.stages, info.count,
                               expansion_of(&info)};
    int first = 0;
    while (call->argc == 3 && first < FIELDS && !is_word(call->argv[2], words[first]))
        first++;
    if (first == FIELDS) {
        reply_error(call, "Invalid information value");
        return;
    }
    int count = call->argc == 3 ? 1 : FIELDS;
    bool has_labels = count > 1 || server.GetContextFlags(call->context) & CONTEXT_IS_RESP3;
    if (has_labels)
        server.ReplyWithMap(call->context, count);
    else
        server.ReplyWithArray(call->context, count);
    for (int field = first; field < first + count; field++) {
        if (has_labels)
            server.ReplyWithSimpleString(call->context, labels[field]);
        if (field == EXPANSION_FIELD && info.flags & BITSIFT_NO_GROW)
            server.ReplyWithNull(call->context);
        else
            server.ReplyWithLongLong(call->context, (long long)values[field]);
    }
}
