#include "socketmap/connection.h"

#include "socketmap/request.h"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MAX_REQUEST_BYTES = MAX_PAYLOAD_BYTES + MAX_FRAMING_BYTES,
    MAX_UNREAD_REPLY_BYTES = 64 << 10
};

/* For a request to arrive whole, or a reply to be taken. An idle connection has no limit: Postfix
 * closes its own, and postmap does not survive losing one. */
static const struct timeval patience = {10, 0};

struct connection {
    LIST_ENTRY(connection) link;
    struct service *service;
    struct bufferevent *stream;
    struct event *deadline;
    bool takes_no_more;
};

static void close_connection(struct connection *connection) {
    LIST_REMOVE(connection, link);
    if (connection->deadline)
        event_free(connection->deadline);
    bufferevent_free(connection->stream);
    free(connection);
}

void close_connections(struct service *service) {
    for (struct connection *each = LIST_FIRST(&service->connections), *next; each; each = next) {
        next = LIST_NEXT(each, link);
        close_connection(each);
    }
}

static void reply(struct evbuffer *output, const char *word, const char *text) {
    evbuffer_add_printf(output, "%zu:%s %s,", strlen(word) + 1 + strlen(text), word, text);
}

static enum request_state answer_one(struct connection *connection, struct evbuffer *input,
                                     struct evbuffer *output) {
    size_t size = evbuffer_get_length(input), used;
    size = size < MAX_REQUEST_BYTES ? size : MAX_REQUEST_BYTES;
    const char *bytes = (const char *)evbuffer_pullup(input, (ev_ssize_t)size), *word, *text;
    bitsift_key key;
    enum request_state state = bytes ? parse_request(bytes, size, &key, &used) : REQUEST_IS_PARTIAL;
    if (state == REQUEST_IS_WHOLE) {
        connection->service->answer(connection->service, key, &word, &text);
        reply(output, word, text);
        evbuffer_drain(input, used);
        evtimer_del(connection->deadline);
    } else if (state == REQUEST_IS_MALFORMED) {
        reply(output, "PERM", "malformed or oversized request");
        evbuffer_drain(input, evbuffer_get_length(input));
        connection->takes_no_more = true;
    }
    return state;
}

/* Runs when bytes have come, and when all replies have gone. */
static void serve(struct bufferevent *stream, void *context) {
    struct connection *connection = context;
    struct evbuffer *input = bufferevent_get_input(stream),
                    *output = bufferevent_get_output(stream);
    while (evbuffer_get_length(output) < MAX_UNREAD_REPLY_BYTES &&
           answer_one(connection, input, output) == REQUEST_IS_WHOLE)
        continue;
    if (connection->takes_no_more && evbuffer_get_length(output) == 0) {
        close_connection(connection);
        return;
    }
    bool can_take_more =
        !connection->takes_no_more && evbuffer_get_length(output) < MAX_UNREAD_REPLY_BYTES;
    (can_take_more ? bufferevent_enable : bufferevent_disable)(stream, EV_READ);
    /* From a request's first byte, so that a trickle cannot hold the connection either. */
    if (evbuffer_get_length(input) && !evtimer_pending(connection->deadline, NULL))
        evtimer_add(connection->deadline, &patience);
}

static void on_event(struct bufferevent *stream, short what, void *context) {
    struct connection *connection = context;
    connection->takes_no_more = true;
    if (what == (BEV_EVENT_READING | BEV_EVENT_EOF))
        serve(stream, connection); /* it may still be waiting for its replies */
    else
        close_connection(connection);
}

static void on_deadline(evutil_socket_t fd, short what, void *connection) {
    (void)fd, (void)what;
    close_connection(connection);
}

void open_connection(struct service *service, int fd) {
    struct connection *connection = calloc(1, sizeof *connection);
    if (!connection || !(connection->stream =
                             bufferevent_socket_new(service->events, fd, BEV_OPT_CLOSE_ON_FREE))) {
        free(connection);
        close(fd);
        return;
    }
    connection->service = service;
    LIST_INSERT_HEAD(&service->connections, connection, link);
    connection->deadline = evtimer_new(service->events, on_deadline, connection);
    bufferevent_setcb(connection->stream, serve, serve, on_event, connection);
    bufferevent_set_timeouts(connection->stream, NULL, &patience);
    if (!connection->deadline || bufferevent_enable(connection->stream, EV_READ) < 0)
        close_connection(connection);
}
