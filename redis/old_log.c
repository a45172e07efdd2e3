#include "old_log.h"

#include "bitsift_protocol.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* A command starts with a '*' line, and each of its words starts a line. */
static bool has_old_chunks(Context *context, const char *path) {
    FILE *file = fopen(path, "re");
    if (!file && errno == ENOENT)
        return false;
    if (!file) {
        server.Log(context, "warning", "%s: %s, so filters of bitsift 0.1 may have been lost", path,
                   strerror(errno));
        _Exit(EXIT_FAILURE);
    }
    struct dump_header header = dump_header_for(0);
    char *line = NULL;
    size_t room = 0;
    bool is_in_chunk = false, is_found = false;
    while (!is_found && getline(&line, &room, file) > 0) {
        is_in_chunk = strcasecmp(line, "BF.LOADCHUNK\r\n") == 0 || (is_in_chunk && line[0] != '*');
        is_found = is_in_chunk && strncmp(line, header.magic, sizeof header.magic) == 0;
    }
    free(line);
    fclose(file);
    return is_found;
}

static bool has_refused_a_logged_command(void) {
    Info *info = server.GetServerInfo(NULL, "stats");
    bool has_refused = server.ServerInfoGetFieldUnsigned(info, "unexpected_error_replies", NULL);
    server.FreeServerInfo(NULL, info);
    return has_refused;
}

static void stop_if_chunks_were_lost(Context *context) {
    char pattern[sizeof(struct config_value) + 8];
    snprintf(pattern, sizeof pattern, "%s/*.aof",
             server_config(context, "appenddirname", "appendonlydir").text);
    glob_t files = {0};
    glob(pattern, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        if (has_old_chunks(context, files.gl_pathv[i])) {
            server.Log(context, "warning",
                       "%s has filters of bitsift 0.1, which the other Bloom module has refused. "
                       "Start once without that module, and run BGREWRITEAOF",
                       files.gl_pathv[i]);
            _Exit(EXIT_FAILURE);
        }
    }
    globfree(&files);
}

static void follow_loading(Context *context, struct Event event, uint64_t step, void *data) {
    (void)event, (void)data;
    static bool is_reading_aof;
    /* A refusal alone proves nothing, as RedisBloom logs its own failed commands. */
    if (step == LOADING_HAS_ENDED && is_reading_aof && has_refused_a_logged_command())
        stop_if_chunks_were_lost(context);
    is_reading_aof = step == LOADING_AOF_STARTS;
}

void watch_for_lost_chunks(Context *context) {
    server.SubscribeToServerEvent(context, (struct Event){EVENT_LOADING, 1}, follow_loading);
}
