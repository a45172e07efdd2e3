/* One client of the socketmap server. Whatever it does costs only its own connection. */
#ifndef SOCKETMAP_CONNECTION_H
#define SOCKETMAP_CONNECTION_H

#include "bitsift.h"

#include <event2/event.h>
#include <sys/queue.h>

/* Such as "OK" and the value that was found. */
struct reply {
    const char *word, *text;
};

struct service {
    struct event_base *events;
    struct reply (*answer)(struct service *service, bitsift_key key);
    LIST_HEAD(, connection) connections;
};

void open_connection(struct service *service, int fd);
void close_connections(struct service *service);

#endif
