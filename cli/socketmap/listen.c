#include "socketmap/listen.h"

#include "common/memory.h"
#include "common/messages.h"

#include <errno.h>
#include <netdb.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

/* What follows the prefix, or NULL if the text does not start with it. */
static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static int bind_to(const char *address, const struct sockaddr *place, socklen_t size) {
    int fd = socket(place->sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0 ||
        bind(fd, place, size) < 0 || listen(fd, SOMAXCONN) < 0)
        die("%s: cannot listen: %s", address, strerror(errno));
    return fd;
}

/* Whether the path is a socket that nobody listens on, such as a killed server leaves behind. */
static bool is_abandoned(const struct sockaddr_un *place) {
    struct stat status;
    if (lstat(place->sun_path, &status) < 0 || !S_ISSOCK(status.st_mode))
        return false;
    int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    bool is_refused =
        connect(fd, (const struct sockaddr *)place, sizeof *place) < 0 && errno == ECONNREFUSED;
    close(fd);
    return is_refused;
}

static int listen_at_path(const char *address, const char *path) {
    struct sockaddr_un place = {.sun_family = AF_UNIX};
    if (!path[0] || strlen(path) >= sizeof place.sun_path)
        die("%s: a socket's path has 1 to %zu bytes", address, sizeof place.sun_path - 1);
    memcpy(place.sun_path, path, strlen(path));
    if (is_abandoned(&place))
        unlink(path);
    int fd = bind_to(address, (struct sockaddr *)&place, sizeof place);
    warning("listening on %s", address);
    return fd;
}

static bool is_loopback(const struct sockaddr *place) {
    if (place->sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&((const struct sockaddr_in6 *)place)->sin6_addr);
    return ntohl(((const struct sockaddr_in *)place)->sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

static void free_addresses(void *found) {
    freeaddrinfo(found);
}

/* Resolves the HOST:PORT that `start` points to, with no lookup of names. NULL if it
 * is malformed. */
static struct addrinfo *resolve(const char *start, const char *colon) {
    if (!colon || !colon[1] || strtoul(colon + 1, NULL, 10) > 65535)
        return NULL;
    int size = (int)(colon - start);
    if (start[0] == '[') { /* an IPv6 address */
        start++;
        size -= 2;
    }
    char host[NI_MAXHOST];
    snprintf(host, sizeof host, "%.*s", size, start);
    const char *number = strcmp(host, "localhost") == 0 ? "127.0.0.1" : host;
    struct addrinfo wanted = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                              .ai_socktype = SOCK_STREAM};
    struct addrinfo *found;
    return getaddrinfo(number, colon + 1, &wanted, &found) == 0 ? hold(found, free_addresses)
                                                                : NULL;
}

int listen_at(const char *address) {
    if (after(address, "unix:"))
        return listen_at_path(address, after(address, "unix:"));
    const char *start = after(address, "inet:") ? after(address, "inet:") : address;
    const char *colon = strrchr(start, ':');
    struct addrinfo *found = resolve(start, colon);
    if (!found)
        die("--socketmap: '%s' is not inet:127.0.0.1:PORT or unix:PATH", address);
    if (!is_loopback(found->ai_addr))
        die("%s: only loopback is served, as the protocol has no authentication", address);
    int fd = bind_to(address, found->ai_addr, found->ai_addrlen);
    /* The port is read back from the socket, since for port 0 the system has chosen one. */
    char port[NI_MAXSERV];
    if (getsockname(fd, found->ai_addr, &found->ai_addrlen) == 0 &&
        getnameinfo(found->ai_addr, found->ai_addrlen, NULL, 0, port, sizeof port,
                    NI_NUMERICSERV) == 0)
        warning("listening on inet:%.*s:%s", (int)(colon - start), start, port);
    return fd;
}

/* This is sd_notify's protocol. An '@' stands for the NUL that starts an abstract socket's name. */
void announce_readiness(void) {
    static const char ready[] = "READY=1";
    const char *path = getenv("NOTIFY_SOCKET");
    if (!path || !path[0])
        return;
    struct sockaddr_un place = {.sun_family = AF_UNIX};
    size_t size = strnlen(path, sizeof place.sun_path);
    memcpy(place.sun_path, path, size);
    if (path[0] == '@')
        place.sun_path[0] = '\0';
    int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    if (sendto(fd, ready, strlen(ready), 0, (struct sockaddr *)&place,
               (socklen_t)(offsetof(struct sockaddr_un, sun_path) + size)) < 0)
        warning("NOTIFY_SOCKET: cannot tell the service manager that the server is ready: %s",
                strerror(errno));
    close(fd);
}

void stop_listening(const char *address) {
    if (after(address, "unix:"))
        unlink(after(address, "unix:"));
}
