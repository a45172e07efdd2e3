#include "options/command.h"
#include "socketmap/server.h"

#include <string.h>

enum { MAX_REPLY_BYTES = 1000 };

static int run(const struct job *job) {
    const char *reply = job->reply ? job->reply : "REJECT listed";
    if (!job->socketmap)
        die("serve needs --socketmap inet:127.0.0.1:PORT or --socketmap unix:PATH");
    if (!reply[0] || strlen(reply) > MAX_REPLY_BYTES)
        die("--reply needs 1 to %d bytes; Postfix takes an empty value for a miss",
            MAX_REPLY_BYTES);
    return serve_socketmap(job->operands[0], reply, job);
}

const struct command serve_command = {
    .name = "serve",
    .operands = "SET --socketmap ADDRESS",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Answer Postfix's lookups from a set",
    .details =
        "Follows add, allow and a rebuilt file, and answers TEMP while the set is damaged.\n"
        "An allowed key gets DUNNO. A set that holds no domains or addresses needs --keys.\n",
    .examples = "bitsift serve spam.bsf --socketmap inet:127.0.0.1:10025 --reply 'REJECT blocked'\n"
                "postmap -q bob@spam.example socketmap:inet:127.0.0.1:10025:spam\n",
    .options = OPTION(KEYS) | OPTION(SOCKETMAP) | OPTION(REPLY) | OPTION(LOG_HITS),
    .run = run,
};
