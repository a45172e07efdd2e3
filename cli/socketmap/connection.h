/* One client of the socketmap server. Whatever it does costs only its own connection. */
#ifndef CONNECTION_H
#define CONNECTION_H

#include "bitsift.h"

#include <event2/event.h>
#include <sys/queue.h>

struct service {
    struct event_base *events;
    /* The word and the text of the reply for a key. */
    void (*answer)(struct service *service, bitsift_key key, const char **word, const char **text);
    LIST_HEAD(, connection) connections;
};

void open_connection(struct service *service, int fd);
void close_connections(struct service *service);

#endif
