/* Takes the place of socketmap/ in a build without libevent. */
#include "socketmap/server.h"

#include "common/messages.h"

int serve_socketmap(const char *path, const char *reply, const struct job *job) {
    (void)path, (void)reply, (void)job;
    die("serve needs libevent, and this bitsift was built without it");
}
