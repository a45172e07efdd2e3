#include "server.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

struct server_calls server;

static bool find_call(Context *context, const char *name, void *function) {
    int (*find)(const char *name, void *function); /* the first member of every context */
    memcpy(&find, context, sizeof find);
    return find(name, function) == SERVER_OK;
}

bool find_server_calls(Context *context) {
    bool has_all = true;
#define FIND_REQUIRED(result, name, parameters)                                                    \
    has_all &= find_call(context, "RedisModule_" #name, &server.name);
#define FIND_OPTIONAL(result, name, parameters)                                                    \
    find_call(context, "RedisModule_" #name, &server.name);
    REQUIRED_CALLS(FIND_REQUIRED)
    OPTIONAL_CALLS(FIND_OPTIONAL)
    return has_all;
}

bool is_valkey(Context *context) {
    void *function;
    return find_call(context, "ValkeyModule_Alloc", &function);
}

struct config_value server_config(Context *context, const char *name, const char *otherwise) {
    Reply *pair = server.Call(context, "CONFIG", "cc", "GET", name);
    Reply *found = pair ? server.CallReplyArrayElement(pair, 1) : NULL;
    size_t size = strlen(otherwise);
    const char *text = found ? server.CallReplyStringPtr(found, &size) : otherwise;
    struct config_value value;
    snprintf(value.text, sizeof value.text, "%.*s", (int)size, text);
    if (pair)
        server.FreeCallReply(pair);
    return value;
}

bool is_word(const String *string, const char *word) {
    size_t size;
    const char *text = server.StringPtrLen(string, &size);
    return size == strlen(word) && strncasecmp(text, word, size) == 0;
}
