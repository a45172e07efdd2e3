/* A command can be registered only while its module loads, and never given back, and the server
 * does not tell which modules are still to come. Yet the official images put theirs after the
 * user's. So this reads what the server was started with, and knows those modules by their file
 * names. */
#include "neighbours.h"

#include <dlfcn.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

bool is_command_taken(Context *context, const char *name) {
    String *word = server.CreateString(NULL, name, strlen(name));
    int key_count;
    errno = 0;
    int *keys = server.GetCommandKeys(context, &word, 1, &key_count);
    bool is_taken = keys || errno != ENOENT;
    server.Free(keys);
    server.FreeString(NULL, word);
    return is_taken;
}

static char **server_arguments;

/* /proc/self/cmdline will not do: by now the server has written its title there. */
#ifdef __GLIBC__
__attribute__((constructor)) static void keep_server_arguments(int argc, char **argv) {
    (void)argc;
    server_arguments = argv;
}
#endif

/* This module may have been installed in RedisBloom's place, under its name. */
static bool is_this_module(const char *path) {
    Dl_info self;
    struct stat ours, theirs;
    return dladdr((void *)&server_arguments, &self) && stat(self.dli_fname, &ours) == 0 &&
           stat(path, &theirs) == 0 && ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino;
}

static bool is_bloom_module(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    return (fnmatch("*redisbloom*", name, FNM_CASEFOLD) == 0 ||
            fnmatch("*valkey*bloom*", name, FNM_CASEFOLD) == 0) &&
           !is_this_module(path);
}

static bool is_on_command_line(void) {
    for (char **word = server_arguments; word && word[0] && word[1]; word++)
        if (strcasecmp(word[0], "--loadmodule") == 0 && is_bloom_module(word[1]))
            return true;
    return false;
}

static bool is_in_file(const char *path) {
    static const char gaps[] = " \t\r\n\"'";
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    char *line = NULL;
    size_t room = 0;
    bool is_found = false;
    while (!is_found && getline(&line, &room, file) > 0) {
        char *rest, *directive = strtok_r(line, gaps, &rest), *value = strtok_r(NULL, gaps, &rest);
        is_found = value && strcasecmp(directive, "loadmodule") == 0 && is_bloom_module(value);
    }
    free(line);
    fclose(file);
    return is_found;
}

bool is_bloom_module_listed(void) {
    Info *info = server.GetServerInfo(NULL, "server");
    const char *path = server.ServerInfoGetFieldC(info, "config_file");
    bool is_listed = is_on_command_line() || (path && is_in_file(path));
    server.FreeServerInfo(NULL, info);
    return is_listed;
}
