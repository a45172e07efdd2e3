/* BITSIFT.INFO, by the library's list of what is told of a set. */
#include "commands.h"

#include <string.h>

static void reply_text(const struct call *call, const char *label, const char *text, size_t size) {
    server.ReplyWithSimpleString(call->context, label);
    server.ReplyWithStringBuffer(call->context, text, size);
}

static void reply_word(const struct call *call, const char *label, const char *word) {
    reply_text(call, label, word, strlen(word));
}

static void reply_field(const struct call *call, const bitsift_field *field,
                        const bitsift_info *info) {
    if (is_sent_as_text(field))
        reply_word(call, field->name, field_as_text(field, info).text);
    else
        reply_number(call, field->name, (long long)bitsift_get_field(field, info).number);
}

static void reply_measurements(const struct call *call) {
    double fill, rate;
    bitsift_measure(call->value->set, &fill, &rate);
    reply_word(call, "fill", fraction_as_text(fill).text);
    reply_word(call, "current_error_rate", fraction_as_text(rate).text);
}

static void reply_set_info(const struct call *call, bool measures) {
    bitsift_info info = describe_value(call->value);
    size_t fields = count_fields(bitsift_info_field);
    server.ReplyWithMap(call->context, (long)fields + (measures ? 2 : 0));
    for (size_t i = 0; i < fields; i++) {
        /* They keep the place that they had in 0.1, for a client that reads by position. */
        if (i == INFO_FIELDS_OF_0_1 && measures)
            reply_measurements(call);
        reply_field(call, bitsift_info_field(i), &info);
    }
}

void own_info(struct call *call) {
    if (call->argc == 3 && !is_word(call->argv[2], "MEASURE")) {
        reply_error(call, "ERR syntax error");
    } else if (call->value && call->value->kind == VALUE_SHARDS) {
        size_t size;
        const char *prefix = server.StringPtrLen(call->value->shard_prefix, &size);
        server.ReplyWithMap(call->context, 2);
        reply_number(call, "shards", (long long)call->value->shard_count);
        reply_text(call, "shard_prefix", prefix, size);
    } else if (require_set(call)) {
        reply_set_info(call, call->argc == 3);
    }
}
