/* Takes the place of backends/tls in a build whose hiredis has no TLS. */
#include "backends/tls/tls.h"
#include "common/messages.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct tls *open_tls(void) {
    die("TLS needs hiredis_ssl, and this bitsift was built without it; build it with hiredis 1.0 "
        "or later, or connect through a local tunnel");
}

bool start_tls(struct tls *tls, struct redisContext *link, const char *host, struct phrase *cause) {
    return false;
}
