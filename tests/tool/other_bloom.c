/* A stand-in for RedisBloom and valkey-bloom. Like them it takes the module name "bf", the category
 * @bloom and BF commands, and fails to load if one is taken. It has no filter, and refuses what
 * needs one. It only keeps the chunks of RedisBloom's dumps under that module's type, and gives
 * them back. */
#include "../../redis/server.h"

#include <string.h>

enum { MOST_CHUNKS = 100, LEAST_HEADER_BYTES = 73 };

struct dump {
    size_t count;
    long long iterators[MOST_CHUNKS];
    String *chunks[MOST_CHUNKS];
};

static struct server_calls calls;
static Type *type;

static int refuse(Context *context, String **argv, int argc) {
    (void)argv, (void)argc;
    return calls.ReplyWithError(context, "ERR the other module");
}

static struct dump *dump_at(Key *key) {
    bool is_ours = calls.KeyType(key) == KEY_IS_MODULE && calls.ModuleTypeGetType(key) == type;
    return is_ours ? calls.ModuleTypeGetValue(key) : NULL;
}

static int load_chunk(Context *context, String **argv, int argc) {
    Key *key = calls.OpenKey(context, argv[1], OPEN_TO_READ | OPEN_TO_WRITE);
    size_t size;
    const char *bytes = calls.StringPtrLen(argv[3], &size);
    long long iterator = 0;
    calls.StringToLongLong(argv[2], &iterator);
    if (iterator == 1 && size >= LEAST_HEADER_BYTES)
        calls.ModuleTypeSetValue(key, type, calls.Calloc(1, sizeof(struct dump)));
    struct dump *dump = dump_at(key);
    calls.CloseKey(key);
    if (!dump || dump->count == MOST_CHUNKS)
        return refuse(context, argv, argc);
    dump->iterators[dump->count] = iterator;
    dump->chunks[dump->count++] = calls.CreateString(NULL, bytes, size);
    return calls.ReplyWithSimpleString(context, "OK");
}

static int scan_dump(Context *context, String **argv, int argc) {
    Key *key = calls.OpenKey(context, argv[1], OPEN_TO_READ);
    const struct dump *dump = dump_at(key);
    calls.CloseKey(key);
    if (!dump)
        return refuse(context, argv, argc);
    long long iterator = 0;
    calls.StringToLongLong(argv[2], &iterator);
    size_t next = 0, size = 0;
    while (next < dump->count && dump->iterators[next] <= iterator)
        next++;
    const char *bytes = next < dump->count ? calls.StringPtrLen(dump->chunks[next], &size) : "";
    calls.ReplyWithArray(context, 2);
    calls.ReplyWithLongLong(context, size ? dump->iterators[next] : 0);
    return calls.ReplyWithStringBuffer(context, bytes, size);
}

static void free_dump(void *value) {
    struct dump *dump = value;
    for (size_t i = 0; i < dump->count; i++)
        calls.FreeString(NULL, dump->chunks[i]);
    calls.Free(dump);
}

Handler RedisModule_OnLoad;

int RedisModule_OnLoad(Context *context, String **argv, int argc) {
    (void)argv, (void)argc;
    int (*find)(const char *name, void *function);
    memcpy(&find, context, sizeof find);
#define FIND(result, name, parameters) find("RedisModule_" #name, &calls.name);
    REQUIRED_CALLS(FIND)
    OPTIONAL_CALLS(FIND)
    calls.SetModuleAttribs(context, "bf", 1, 1);
    calls.SetModuleOptions(context, OPTION_HANDLES_IO_ERRORS | OPTION_HANDLES_ASYNC_LOAD);
    type = calls.CreateDataType(context, "MBbloom--", 4,
                                &(struct TypeMethods){.version = 3, .free = free_dump});
    return !type || (calls.AddACLCategory && calls.AddACLCategory(context, "bloom")) ||
           calls.CreateCommand(context, "bf.add", refuse, "write", 1, 1, 1) ||
           calls.CreateCommand(context, "bf.exists", refuse, "write", 1, 1, 1) ||
           calls.CreateCommand(context, "bf.scandump", scan_dump, "readonly", 1, 1, 1) ||
           calls.CreateCommand(context, "bf.loadchunk", load_chunk, "write", 1, 1, 1);
}
