/* A stand-in for RedisBloom and valkey-bloom. Like them it takes the module name "bf", the category
 * @bloom and BF commands, and fails to load if one is taken. It refuses every command. */
#include "../../redis/server.h"

#include <string.h>

static struct server_calls calls;

static int refuse(Context *context, String **argv, int argc) {
    (void)argv, (void)argc;
    return calls.ReplyWithError(context, "ERR the other module");
}

Handler RedisModule_OnLoad;

int RedisModule_OnLoad(Context *context, String **argv, int argc) {
    static const char *const names[] = {"bf.add", "bf.exists", "bf.scandump", "bf.loadchunk"};
    (void)argv, (void)argc;
    int (*find)(const char *name, void *function);
    memcpy(&find, context, sizeof find);
#define FIND(result, name, parameters) find("RedisModule_" #name, &calls.name);
    REQUIRED_CALLS(FIND)
    OPTIONAL_CALLS(FIND)
    calls.SetModuleAttribs(context, "bf", 1, 1);
    int failed = calls.AddACLCategory && calls.AddACLCategory(context, "bloom");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        failed |= calls.CreateCommand(context, names[i], refuse, "write", 1, 1, 1);
    return failed;
}
