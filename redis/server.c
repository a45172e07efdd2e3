#include "server.h"

#include <string.h>
#include <strings.h>

struct server_calls server;

bool find_server_calls(Context *context) {
    int (*find)(const char *name, void *function); /* the first member of every context */
    memcpy(&find, context, sizeof find);
    bool has_all = true;
#define FIND_REQUIRED(result, name, parameters)                                                    \
    has_all &= find("RedisModule_" #name, &server.name) == SERVER_OK;
#define FIND_OPTIONAL(result, name, parameters) find("RedisModule_" #name, &server.name);
    REQUIRED_CALLS(FIND_REQUIRED)
    OPTIONAL_CALLS(FIND_OPTIONAL)
    return has_all;
}

bool is_word(const String *string, const char *word) {
    size_t size;
    const char *text = server.StringPtrLen(string, &size);
    return size == strlen(word) && strncasecmp(text, word, size) == 0;
}
