/* The connections to a server or to the nodes of a cluster. No map of the cluster is kept. A
 * command goes to the node that last served its key, and if that answers with a redirection, it is
 * sent on. A single server is thus just a cluster that never redirects.
 *
 * An add or a claim must never run twice: the second would count further copies, or call its keys
 * "seen". So a command whose reply does not come is not sent again, and its node counts as broken
 * for the rest of the run. To make that rare, a connection that has been idle is tested before it
 * is used. */
#include "backends/server/cluster.h"

#include "backends/tls/tls.h"
#include "common/clock.h"
#include "common/memory.h"
#include "common/messages.h"
#include "common/phrases.h"
#include "common/quantities.h"
#include "common/threads.h"

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { SLOTS = 16384, MOST_REDIRECTIONS = 100, RETRY_NANOSECONDS = 50000000 };

struct node {
    char host[256];
    int port;
    redisContext *link;
    bool is_connected, has_replied, is_broken;
    double last_used;
};

struct cluster {
    const struct address *address;
    struct timeval timeout;
    struct tls *tls; /* or NULL */
    struct node *nodes;
    size_t node_count;
    char error[512];
    pthread_mutex_t lock;
};

static size_t find_node(struct cluster *cluster, const char *host, int port) {
    struct node wanted = {.port = port};
    snprintf(wanted.host, sizeof wanted.host, "%s", host);
    for (size_t i = 0; i < cluster->node_count; i++)
        if (cluster->nodes[i].port == port && strcmp(cluster->nodes[i].host, wanted.host) == 0)
            return i;
    cluster->nodes = resize(cluster->nodes, (cluster->node_count + 1) * sizeof wanted);
    cluster->nodes[cluster->node_count] = wanted;
    return cluster->node_count++;
}

struct cluster *open_cluster(const struct address *address) {
    const char *given = getenv("BITSIFT_REDIS_TIMEOUT");
    double seconds = 30;
    if (given && (!parse_seconds(given, &seconds) || seconds < 0.001 || seconds > 1e6))
        die("BITSIFT_REDIS_TIMEOUT: %s is not a number of seconds",
            quoted_phrase(given, strlen(given)).text);
    long microseconds = (long)(seconds * 1e6);
    struct cluster *cluster = resize(NULL, sizeof *cluster);
    *cluster = (struct cluster){
        .address = address,
        .tls = address->uses_tls ? open_tls() : NULL,
        .timeout = {.tv_sec = microseconds / 1000000, .tv_usec = microseconds % 1000000}};
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&cluster->lock, &recursive);
    find_node(cluster, address->host, address->port);
    return cluster;
}

void close_cluster(struct cluster *cluster) {
    for (size_t i = 0; i < cluster->node_count; i++)
        let_go(cluster->nodes[i].link);
}

void lock_cluster(struct cluster *cluster) {
    take_lock(&cluster->lock);
}

double timeout_of(const struct cluster *cluster) {
    return (double)cluster->timeout.tv_sec + (double)cluster->timeout.tv_usec / 1e6;
}

bool has_broken_node(const struct cluster *cluster) {
    return cluster->error[0];
}

void forget_broken_nodes(struct cluster *cluster) {
    for (struct node *node = cluster->nodes; node < cluster->nodes + cluster->node_count; node++) {
        if (node->is_broken) {
            let_go(node->link);
            node->link = NULL;
            node->is_broken = false;
        }
    }
    cluster->error[0] = '\0';
}

/* A server does not say why it drops a client that is wrong about TLS. */
static const char *advice_on_tls(const struct cluster *cluster, const struct node *node,
                                 bool timed_out) {
    if (!node->is_connected || node->has_replied)
        return "";
    if (!cluster->tls)
        return timed_out ? "" : "; if the server needs TLS, use rediss://";
    return timed_out ? "; if the server has no TLS on that port, use redis://"
                     : "; if the server needs a client's certificate, set BITSIFT_REDIS_CERT";
}

/* With no `cause`, takes the connection's own. Only the first error of a run is kept. */
static void break_node(struct cluster *cluster, struct node *node, const char *cause) {
    bool timed_out = node->link->err == REDIS_ERR_IO && (errno == EAGAIN || errno == ETIMEDOUT);
    const char *advice = cause ? "" : advice_on_tls(cluster, node, timed_out);
    if (!cause && timed_out)
        cause = "no answer in time; BITSIFT_REDIS_TIMEOUT sets the seconds to wait";
    if (!cause)
        cause = node->link->errstr;
    if (!cluster->error[0])
        snprintf(cluster->error, sizeof cluster->error, "%s port %d: %s%s", node->host, node->port,
                 cause, advice);
    node->is_broken = true;
}

bool is_error(const redisReply *reply, const char *start) {
    return reply && reply->type == REDIS_REPLY_ERROR &&
           strncmp(reply->str, start, strlen(start)) == 0;
}

/* Says whether a reply came. A server that is full or in protected mode says so unasked and hangs
 * up, which would pass for its reply to the first command. */
static bool has_come(struct cluster *cluster, struct node *node, const redisReply *reply) {
    node->has_replied |= reply != NULL;
    if (!reply)
        break_node(cluster, node, NULL);
    else if (is_error(reply, "ERR max number of clients") || is_error(reply, "DENIED "))
        break_node(cluster, node, reply->str);
    return !node->is_broken;
}

/* The server's own words are not shown, as they can quote the password. */
static const char *why_not_logged_in(const redisReply *reply) {
    if (is_error(reply, "WRONGPASS"))
        return "the user name or password was refused";
    if (is_error(reply, "ERR AUTH <password> called without"))
        return "the server has no password; leave it out of the address and of "
               "BITSIFT_REDIS_PASSWORD";
    return "the server does not take the command AUTH; it must be Redis 7.0 or later, or Valkey";
}

static void log_in(struct cluster *cluster, struct node *node) {
    const struct address *address = cluster->address;
    redisReply *reply;
    if (address->user)
        reply = redisCommand(node->link, "AUTH %s %s", address->user, address->password);
    else
        reply = redisCommand(node->link, "AUTH %s", address->password);
    if (has_come(cluster, node, reply) && reply->type == REDIS_REPLY_ERROR)
        break_node(cluster, node, why_not_logged_in(reply));
    freeReplyObject(reply);
}

static void select_database(struct cluster *cluster, struct node *node) {
    redisReply *reply = redisCommand(node->link, "SELECT %d", cluster->address->database);
    if (has_come(cluster, node, reply) && reply->type == REDIS_REPLY_ERROR) {
        char cause[200];
        snprintf(cause, sizeof cause, "cannot use BITSIFT_REDIS_DB: %s", reply->str);
        break_node(cluster, node, cause);
    }
    freeReplyObject(reply);
}

static void free_link(void *link) {
    redisFree(link);
}

static bool connect_node(struct cluster *cluster, struct node *node) {
    if (node->link)
        return !node->is_broken;
    node->link = hold(redisConnectWithTimeout(node->host, node->port, cluster->timeout), free_link);
    die_if_out_of_memory(!node->link);
    struct phrase cause;
    node->is_connected = !node->link->err;
    if (node->link->err || redisSetTimeout(node->link, cluster->timeout) != REDIS_OK)
        break_node(cluster, node, NULL);
    else if (cluster->tls && !start_tls(cluster->tls, node->link, node->host, &cause))
        break_node(cluster, node, cause.text[0] ? cause.text : NULL);
    else if (cluster->address->password)
        log_in(cluster, node);
    else if (cluster->address->user)
        break_node(cluster, node,
                   "a user needs a password, in the address or in BITSIFT_REDIS_PASSWORD");
    if (!node->is_broken && cluster->address->database)
        select_database(cluster, node);
    node->last_used = seconds_now();
    return !node->is_broken;
}

/* No reply is due on the connection, so if there is anything to read, it has been closed. After a
 * pause that test is not enough: the server may be about to close it, or a firewall may have
 * forgotten it. Any answer to a PING, even a refusal, rules out both. A server's shortest time-out
 * is a second, so a shorter pause needs no PING. */
static bool is_alive(const struct node *node) {
    if (poll(&(struct pollfd){.fd = node->link->fd, .events = POLLIN}, 1, 0) > 0)
        return false;
    if (seconds_now() - node->last_used < 0.9)
        return true;
    redisReply *reply = redisCommand(node->link, "PING");
    bool has_answered = reply != NULL;
    freeReplyObject(reply);
    return has_answered;
}

/* The next command then opens a new connection. */
static void drop_dead_link(struct node *node) {
    if (!node->link || node->is_broken)
        return;
    if (is_alive(node)) {
        node->last_used = seconds_now();
    } else {
        let_go(node->link);
        node->link = NULL;
    }
}

/* Writes a header of the protocol, such as "$12\r\n". A printf for each key would cost more than
 * the server's work on it. */
static void add_number(struct buffer *wire, char mark, size_t number) {
    size_t digits = 1;
    for (size_t rest = number; rest >= 10; rest /= 10)
        digits++;
    char *out = wire->bytes + wire->size;
    out[0] = mark;
    for (size_t i = digits; i > 0; i--, number /= 10)
        out[i] = (char)('0' + number % 10);
    out[digits + 1] = '\r';
    out[digits + 2] = '\n';
    wire->size += digits + 3;
}

void add_argument(struct request *request, const void *data, size_t size) {
    struct buffer *wire = &request->wire;
    reserve(wire, wire->size + size); /* the header and the CR LF fit in the slack */
    add_number(wire, '$', size);
    memcpy(wire->bytes + wire->size, data, size);
    wire->size += size;
    wire->bytes[wire->size++] = '\r';
    wire->bytes[wire->size++] = '\n';
}

static void drop_reply(struct request *request) {
    let_go(request->reply);
    request->reply = NULL;
}

void begin_request(struct request *request, const char *command, struct placed_key *key,
                   size_t arguments) {
    drop_reply(request);
    request->key = key;
    request->wire.size = 0;
    reserve(&request->wire, 0);
    add_number(&request->wire, '*', arguments + 2);
    add_argument(request, command, strlen(command));
    add_argument(request, key->name, strlen(key->name));
}

void free_request(struct request *request) {
    drop_reply(request);
    release(request->wire.bytes);
}

static void send_to(struct cluster *cluster, size_t index, const char *wire, size_t size) {
    struct node *node = &cluster->nodes[index];
    if (!connect_node(cluster, node))
        return;
    int result = redisAppendFormattedCommand(node->link, wire, size), is_sent = 0;
    while (result == REDIS_OK && !is_sent)
        result = redisBufferWrite(node->link, &is_sent);
    if (result != REDIS_OK)
        break_node(cluster, node, NULL);
}

static redisReply *receive_from(struct cluster *cluster, size_t index) {
    struct node *node = &cluster->nodes[index];
    void *reply = NULL;
    if (node->is_broken)
        return NULL;
    if (has_come(cluster, node, redisGetReply(node->link, &reply) == REDIS_OK ? reply : NULL))
        return hold(reply, freeReplyObject);
    freeReplyObject(reply);
    return NULL;
}

/* From "MOVED 3999 host:port". An empty host means that of the node that answered. */
static size_t redirected_node(struct cluster *cluster, char *text, size_t from) {
    char *host = strrchr(text, ' ') + 1, *colon = strrchr(host, ':');
    if (!colon)
        return from;
    *colon = '\0';
    return find_node(cluster, host[0] ? host : cluster->nodes[from].host,
                     (int)strtol(colon + 1, NULL, 10));
}

static void follow_redirections(struct cluster *cluster, struct request *request) {
    static const char asking[] = "*1\r\n$6\r\nASKING\r\n";
    size_t node = request->key->node;
    for (int hop = 0; hop < MOST_REDIRECTIONS; hop++) {
        /* MOVED is for good. ASK is for this command only, while the key's slot is being moved. */
        bool is_moved = is_error(request->reply, "MOVED ");
        bool is_asked = is_error(request->reply, "ASK ");
        if (!is_moved && !is_asked && !is_error(request->reply, "TRYAGAIN"))
            return;
        if (hop > 1) /* a slot is changing hands, and its nodes do not agree yet */
            nanosleep(&(struct timespec){.tv_nsec = RETRY_NANOSECONDS}, NULL);
        if (is_moved || is_asked)
            node = redirected_node(cluster, request->reply->str, node);
        else
            node = request->key->node;
        if (is_moved)
            request->key->node = node;
        drop_reply(request);
        drop_dead_link(&cluster->nodes[node]);
        if (is_asked) {
            send_to(cluster, node, asking, strlen(asking));
            let_go(receive_from(cluster, node));
        }
        send_to(cluster, node, request->wire.bytes, request->wire.size);
        request->reply = receive_from(cluster, node);
    }
}

const char *exchange(struct cluster *cluster, struct request *requests, size_t count) {
    lock_cluster(cluster);
    for (size_t i = 0; i < count; i++) {
        drop_reply(&requests[i]);
        drop_dead_link(&cluster->nodes[requests[i].key->node]);
    }
    for (size_t i = 0; i < count; i++)
        send_to(cluster, requests[i].key->node, requests[i].wire.bytes, requests[i].wire.size);
    for (size_t i = 0; i < count; i++)
        requests[i].reply = receive_from(cluster, requests[i].key->node);
    for (size_t i = 0; i < count; i++)
        follow_redirections(cluster, &requests[i]);
    const char *error = has_broken_node(cluster) ? cluster->error : NULL;
    give_up_lock();
    return error;
}

/* If the key has a hash tag, which is some text in braces, only that decides the slot. */
unsigned slot_of(const char *key) {
    const char *open = strchr(key, '{'), *close = open ? strchr(open, '}') : NULL;
    bool has_tag = close && close > open + 1;
    const char *end = has_tag ? close : key + strlen(key);
    unsigned crc = 0; /* CRC-16/XMODEM */
    for (const char *at = has_tag ? open + 1 : key; at < end; at++) {
        crc ^= (unsigned)(unsigned char)*at << 8;
        for (int bit = 0; bit < 8; bit++)
            crc = (crc << 1 ^ (crc & 0x8000 ? 0x1021 : 0)) & 0xffff;
    }
    return crc % SLOTS;
}
