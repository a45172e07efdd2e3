/* One client that sends a command of 500 URLs and waits for its reply, again and again:
 *   server_load PORT COMMAND KEY FIRST_URL COMMANDS
 * Prints nanoseconds a URL and the number of yes answers. It does next to nothing itself, so that
 * the figure is the server's. */
#include "support.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { URLS = 500, URL_BYTES = 64, ID_CHARS = 16 };
enum { HEAD_BYTES = sizeof "*500\r\n" - 1, LIST_BYTES = HEAD_BYTES + URLS * 4 };

static char request[URLS * (URL_BYTES + 8) + 256], reply[LIST_BYTES + 1];
static char *ids[URLS];

static size_t write_request(const char *command, const char *key) {
    char *out = request;
    int needs_keyword = strcmp(command, "CF.INSERT") == 0;
    out +=
        sprintf(out, "*%d\r\n$%zu\r\n%.40s\r\n$%zu\r\n%.40s\r\n%s", URLS + 2 + needs_keyword,
                strlen(command), command, strlen(key), key, needs_keyword ? "$5\r\nITEMS\r\n" : "");
    for (int i = 0; i < URLS; i++) {
        out += sprintf(out, "$%d\r\nhttps://www.shop.example/catalogue/items/detail/%0*d\r\n",
                       URL_BYTES, ID_CHARS, 0);
        ids[i] = out - 2 - ID_CHARS;
    }
    return (size_t)(out - request);
}

static void renumber(uint64_t first) {
    for (int i = 0; i < URLS; i++) {
        uint64_t id = scramble(first + (uint64_t)i), nibbles = UINT64_C(0x0f0f0f0f0f0f0f0f);
        uint64_t letters[2] = {(id & nibbles) + UINT64_C(0x6161616161616161),
                               (id >> 4 & nibbles) + UINT64_C(0x6161616161616161)};
        memcpy(ids[i], letters, ID_CHARS);
    }
}

/* A list is "*500" and a ":0" or ":1" for each URL. SADD replies only with the number of ones. */
static int is_whole(size_t size) {
    return reply[0] == '*' ? size == LIST_BYTES : reply[size - 1] == '\n';
}

static uint64_t exchange(int server, size_t request_size) {
    if (send(server, request, request_size, 0) != (ssize_t)request_size)
        exit(1);
    for (size_t got = 0; !got || !is_whole(got);) {
        ssize_t more = recv(server, reply + got, LIST_BYTES - got, 0);
        if (more <= 0)
            exit(1);
        got += (size_t)more;
    }
    if (reply[0] == ':')
        return strtoull(reply + 1, NULL, 10);
    uint64_t yes = 0;
    for (size_t at = HEAD_BYTES; at < LIST_BYTES; at += 4) {
        if (reply[0] != '*' || reply[at] != ':')
            exit(1);
        yes += reply[at + 1] == '1';
    }
    return yes;
}

int main(int argc, char **argv) {
    if (argc != 6)
        return 2;
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)strtol(argv[1], NULL, 10)),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int server = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(server, (struct sockaddr *)&address, sizeof address) < 0)
        return 1;
    setsockopt(server, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    size_t size = write_request(argv[2], argv[3]);
    uint64_t first = strtoull(argv[4], NULL, 10), commands = strtoull(argv[5], NULL, 10), yes = 0;
    double start = nanoseconds_now();
    for (uint64_t i = 0; i < commands; i++) {
        renumber(first + i * URLS);
        yes += exchange(server, size);
    }
    printf("%.2f\t%llu\n", (nanoseconds_now() - start) / (double)(commands * URLS),
           (unsigned long long)yes);
    return close(server);
}
