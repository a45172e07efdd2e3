/* Reads one client's requests and writes its replies, without ever blocking the others. A client
 * cannot make the server hold much memory or hold it for long: reading stops while many replies are
 * unread, and a request that has begun must be finished in time. */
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

/* How long a request may take to arrive whole, or a reply to be taken. An idle connection has no
 * limit, because Postfix closes its own, and postmap does not survive losing one. */
static const struct timeval patience = {.tv_sec = 10};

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
    struct connection *each = LIST_FIRST(&service->connections);
    while (each) {
        struct connection *next = LIST_NEXT(each, link);
        close_connection(each);
        each = next;
    }
}

static void write_reply(struct evbuffer *output, struct reply reply) {
    size_t length = strlen(reply.word) + 1 + strlen(reply.text);
    evbuffer_add_printf(output, "%zu:%s %s,", length, reply.word, reply.text);
}

static enum request_state answer_one(struct connection *connection, struct evbuffer *input,
                                     struct evbuffer *output) {
    size_t size = evbuffer_get_length(input), used;
    size = size < MAX_REQUEST_BYTES ? size : MAX_REQUEST_BYTES;
    const char *bytes = (const char *)evbuffer_pullup(input, (ev_ssize_t)size);
    bitsift_key key;
    enum request_state state = bytes ? parse_request(bytes, size, &key, &used) : REQUEST_IS_PARTIAL;
    if (state == REQUEST_IS_WHOLE) {
        write_reply(output, connection->service->answer(connection->service, key));
        evbuffer_drain(input, used);
        evtimer_del(connection->deadline);
    } else if (state == REQUEST_IS_MALFORMED) {
        write_reply(output, (struct reply){"PERM", "malformed or oversized request"});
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
    while (evbuffer_get_length(output) < MAX_UNREAD_REPLY_BYTES)
        if (answer_one(connection, input, output) != REQUEST_IS_WHOLE)
            break;
    if (connection->takes_no_more && evbuffer_get_length(output) == 0) {
        close_connection(connection);
        return;
    }
    bool can_take_more =
        !connection->takes_no_more && evbuffer_get_length(output) < MAX_UNREAD_REPLY_BYTES;
    if (can_take_more)
        bufferevent_enable(stream, EV_READ);
    else
        bufferevent_disable(stream, EV_READ);
    /* The deadline runs from a request's first byte, so that a trickle of bytes cannot put
     * it off. */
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
    if (connection)
        connection->stream = bufferevent_socket_new(service->events, fd, BEV_OPT_CLOSE_ON_FREE);
    if (!connection || !connection->stream) {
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
