/* A request of Postfix's socketmap protocol: the netstring "LENGTH:NAME KEY,". */
#ifndef SOCKETMAP_REQUEST_H
#define SOCKETMAP_REQUEST_H

#include "bitsift.h"

/* Postfix's own limit for a netstring, and the most that its framing adds. */
enum { MAX_PAYLOAD_BYTES = 100000, MAX_FRAMING_BYTES = 8 };

enum request_state { REQUEST_IS_WHOLE, REQUEST_IS_PARTIAL, REQUEST_IS_MALFORMED };

/* For a whole request at the start of the bytes, gives its key and its size. */
enum request_state parse_request(const char *bytes, size_t size, bitsift_key *key, size_t *used);

#endif
