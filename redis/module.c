/* The module's entry point and its table of commands. */
#include "commands.h"

#include "budget.h"
#include "persistence.h"
#include "settings.h"

#include <limits.h>

enum { MODULE_VERSION = 100, ANY = INT_MAX };

struct access {
    bool writes;
    const char *flags, *categories;
};

static const struct access reads = {false, "readonly", "read bloom"},
                           reads_fast = {false, "readonly fast", "read fast bloom"},
                           writes = {true, "write deny-oom", "write bloom"},
                           shrinks = {true, "write", "write bloom"};

/* clang-format off */
/* function, name, least and most words, access, last key */
#define COMMANDS(X) \
    X(bf_reserve,     "bf.reserve",      4, 7,   writes,      1) \
    X(bf_add,         "bf.add",          3, 3,   writes,      1) \
    X(bf_madd,        "bf.madd",         3, ANY, writes,      1) \
    X(bf_insert,      "bf.insert",       4, ANY, writes,      1) \
    X(bf_exists,      "bf.exists",       3, 3,   reads_fast,  1) \
    X(bf_mexists,     "bf.mexists",      3, ANY, reads_fast,  1) \
    X(bf_card,        "bf.card",         2, 2,   reads_fast,  1) \
    X(bf_info,        "bf.info",         2, 3,   reads_fast,  1) \
    X(bf_scandump,    "bf.scandump",     3, 3,   reads,       1) \
    X(bf_loadchunk,   "bf.loadchunk",    4, 4,   writes,      1) \
    X(native_reserve, "bitsift.reserve", 2, ANY, writes,      1) \
    X(native_shards,  "bitsift.shards",  4, 4,   writes,      1) \
    X(native_add,     "bitsift.add",     3, ANY, writes,      1) \
    X(native_check,   "bitsift.check",   3, ANY, reads_fast,  1) \
    X(native_allow,   "bitsift.allow",   3, ANY, writes,      1) \
    X(native_unallow, "bitsift.unallow", 3, ANY, shrinks,     1) \
    X(native_allowed, "bitsift.allowed", 2, 2,   reads,       1) \
    X(native_merge,   "bitsift.merge",   3, ANY, writes,     -1) \
    X(native_info,    "bitsift.info",    2, 3,   reads,       1)
/* clang-format on */

static int dispatch(command *run, struct call call, bool is_write) {
    open_call_key(&call, call.argv[1], is_write ? OPEN_TO_READ | OPEN_TO_WRITE : OPEN_TO_READ);
    if (is_write)
        open_budget(call.context, call.value ? value_bytes(call.value) : 0);
    run(&call);
    close_budget();
    server.CloseKey(call.key);
    return SERVER_OK;
}

/* The server tells a handler nothing of which command it serves, so each has its own. */
#define DEFINE_HANDLER(function, name, least, most, access, last_key)                              \
    static int handle_##function(Context *context, String **argv, int argc) {                      \
        if (argc < (least) || argc > (most))                                                       \
            return server.WrongArity(context);                                                     \
        return dispatch(function, (struct call){.context = context, .argv = argv, .argc = argc},   \
                        (access).writes);                                                          \
    }

COMMANDS(DEFINE_HANDLER)

static bool register_command(Context *context, const char *name, Handler *handler,
                             const struct access *access, int last_key) {
    if (server.CreateCommand(context, name, handler, access->flags, 1, last_key, 1) != SERVER_OK) {
        server.Log(context, "warning", "cannot register %s; is another Bloom module loaded?", name);
        return false;
    }
    return !server.AddACLCategory ||
           server.SetCommandACLCategories(server.GetCommand(context, name), access->categories) ==
               SERVER_OK;
}

__attribute__((visibility("default"))) Handler RedisModule_OnLoad;

int RedisModule_OnLoad(Context *context, String **argv, int argc) {
    if (!find_server_calls(context) || server.IsModuleNameBusy("bitsift"))
        return SERVER_ERROR;
    server.SetModuleAttribs(context, "bitsift", MODULE_VERSION, 1);
    server.SetModuleOptions(context, OPTION_HANDLES_IO_ERRORS | OPTION_HANDLES_ASYNC_LOAD);
    if (server.AddACLCategory)
        server.AddACLCategory(context, "bloom");
    bool is_ready =
        (value_type = create_value_type(context)) && register_settings(context, argv, argc);
#define REGISTER(function, name, least, most, access, last_key)                                    \
    is_ready = is_ready && register_command(context, name, handle_##function, &(access), last_key);
    COMMANDS(REGISTER)
    return is_ready ? SERVER_OK : SERVER_ERROR;
}
