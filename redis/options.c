/* A set's options as the words of a command, by the library's list of them. */
#include "commands.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

bool read_number(const String *text, uint64_t most, uint64_t *number) {
    size_t size;
    const char *digits = server.StringPtrLen(text, &size);
    errno = 0;
    *number = strtoull(digits, NULL, 10);
    return size && strspn(digits, "0123456789") == size && !errno && *number <= most;
}

static bool read_word(const String *text, const bitsift_field *field, uint64_t *number) {
    for (unsigned i = 0; field->word(i); i++) {
        *number = i;
        if (is_word(text, field->word(i)))
            return true;
    }
    return false;
}

static bool read_age(const String *text, uint64_t *seconds) {
    size_t size;
    const char *age = server.StringPtrLen(text, &size);
    return bitsift_parse_age(age, size, seconds) == BITSIFT_OK;
}

static bool read_value(const String *text, const bitsift_field *field, bitsift_value *value) {
    switch (field->type) {
    case BITSIFT_FIELD_RATE:
        return server.StringToDouble(text, &value->rate) == SERVER_OK;
    case BITSIFT_FIELD_WORD:
        return read_word(text, field, &value->number);
    case BITSIFT_FIELD_AGE:
        return read_age(text, &value->number);
    case BITSIFT_FIELD_SEED:
        return read_number(text, UINT64_MAX, &value->number);
    default:
        return read_number(text, LLONG_MAX, &value->number); /* so that a reply can hold it */
    }
}

bool read_option(const String *name, const String *text, bitsift_options *options) {
    for (size_t i = 0; bitsift_option_field(i); i++) {
        const bitsift_field *field = bitsift_option_field(i);
        bitsift_value value;
        if (is_word(name, field->name))
            return read_value(text, field, &value) &&
                   bitsift_set_field(field, options, value) == BITSIFT_OK;
    }
    return false;
}

static String *string_of(const char *text) {
    return server.CreateString(NULL, text, strlen(text));
}

void replicate_creation(const struct call *call, const bitsift_options *options) {
    size_t fields = count_fields(bitsift_option_field), count = 2 * fields;
    String **words = server.Calloc(count, sizeof(void *));
    for (size_t i = 0; i < fields; i++) {
        const bitsift_field *field = bitsift_option_field(i);
        words[2 * i] = string_of(field->name);
        words[2 * i + 1] = string_of(field_as_text(field, options).text);
    }
    server.Replicate(call->context, "BITSIFT.REPLAY", "slcv", call->argv[1], (long long)call->rules,
                     "RESERVE", words, count);
    for (size_t i = 0; i < count; i++)
        server.FreeString(NULL, words[i]);
    server.Free(words);
}
