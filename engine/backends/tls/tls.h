/* TLS for a connection to a server. The environment names the certificates. */
#ifndef BACKENDS_TLS_TLS_H
#define BACKENDS_TLS_TLS_H

#include "common/phrases.h"

#include <stdbool.h>

struct redisContext;
struct tls;

/* Dies if a certificate cannot be read, or if this build has no TLS. */
struct tls *open_tls(void);

/* Makes the handshake on a new connection, and checks that the server's certificate is trusted and
 * is for that host. After a failure the connection can only be freed. `cause` is then empty if the
 * connection's own error says it all. */
bool start_tls(struct tls *tls, struct redisContext *link, const char *host, struct phrase *cause);

#endif
