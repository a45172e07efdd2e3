/* Commands to a server or, by following its redirections, to a Redis Cluster. */
#ifndef BACKENDS_SERVER_CLUSTER_H
#define BACKENDS_SERVER_CLUSTER_H

#include "common/buffer.h"
#include "common/threads.h"
#include "options/address.h"

#include <hiredis/hiredis.h>

struct cluster;

/* A key and the node that last served it; at first, the address's. */
struct placed_key {
    char *name;
    size_t node;
};

struct request {
    struct placed_key *key;
    struct buffer wire;
    redisReply *reply; /* NULL if none came, so that the outcome is unknown */
};

/* The address must outlive it. Connects only when there is something to send. */
struct cluster *open_cluster(const struct address *address);
void close_cluster(struct cluster *cluster);

/* COMMAND KEY, to be followed by exactly that many arguments. Reuses the request's memory. */
void begin_request(struct request *request, const char *command, struct placed_key *key,
                   size_t arguments);
void add_argument(struct request *request, const void *data, size_t size);
void free_request(struct request *request);

/* Sends all before it reads any reply, and gets as many replies as it can. Returns NULL, or why
 * some did not come. Nothing is sent again unless a server said that it had not run it; a
 * connection that was closed while idle is replaced before anything is sent. */
const char *exchange(struct cluster *cluster, struct request *requests, size_t count);

bool is_error(const redisReply *reply, const char *start);

/* For a second thread. An exchange takes this lock itself, and it may be taken again and again.
 * Each time is ended by give_up_lock. */
void lock_cluster(struct cluster *cluster);

bool has_broken_node(const struct cluster *cluster);
/* Only for failures of commands that change nothing. The next command connects again. */
void forget_broken_nodes(struct cluster *cluster);

/* In seconds. */
double timeout_of(const struct cluster *cluster);

/* The cluster slot of a key. */
unsigned slot_of(const char *key);

#endif
