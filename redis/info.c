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

/* SAMPLE is MEASURE in bounded time, which does not hold up the server's other clients. */
enum reading { READS_NO_BITS, READS_ALL_BITS, READS_A_SAMPLE };

static void reply_set_info(const struct call *call, enum reading reading) {
    bitsift_info info = describe_value(call->value);
    double fill = 0, rate = 0;
    bool is_sampled = false;
    if (reading == READS_ALL_BITS)
        bitsift_measure(call->value->set, &fill, &rate);
    if (reading == READS_A_SAMPLE)
        is_sampled = bitsift_sample(call->value->set, &fill, &rate) == BITSIFT_YES;
    size_t fields = count_fields(bitsift_info_field);
    static const long more_fields[] = {[READS_ALL_BITS] = 2, [READS_A_SAMPLE] = 3};
    server.ReplyWithMap(call->context, (long)fields + more_fields[reading]);
    for (size_t i = 0; i < fields; i++)
        reply_field(call, bitsift_info_field(i), &info);
    if (reading != READS_NO_BITS) {
        reply_word(call, "fill", fraction_as_text(fill).text);
        reply_word(call, "current_error_rate", fraction_as_text(rate).text);
    }
    if (reading == READS_A_SAMPLE)
        reply_number(call, "sampled", is_sampled);
}

void own_info(struct call *call) {
    enum reading reading = READS_NO_BITS;
    if (call->argc == 3 && is_word(call->argv[2], "MEASURE"))
        reading = READS_ALL_BITS;
    if (call->argc == 3 && is_word(call->argv[2], "SAMPLE"))
        reading = READS_A_SAMPLE;
    if (call->argc == 3 && reading == READS_NO_BITS) {
        reply_error(call, "ERR syntax error");
    } else if (call->value && call->value->kind == VALUE_SHARDS) {
        size_t size;
        const char *prefix = server.StringPtrLen(call->value->shard_prefix, &size);
        server.ReplyWithMap(call->context, 2);
        reply_number(call, "shards", (long long)call->value->shard_count);
        reply_text(call, "shard_prefix", prefix, size);
    } else if (require_set(call)) {
        reply_set_info(call, reading);
    }
}
