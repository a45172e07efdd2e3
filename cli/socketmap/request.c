#include "socketmap/request.h"

#include <string.h>

enum request_state parse_request(const char *bytes, size_t size, bitsift_key *key, size_t *used) {
    size_t digits = 0, length = 0;
    for (; digits < size && bytes[digits] >= '0' && bytes[digits] <= '9'; digits++) {
        length = length * 10 + (size_t)(bytes[digits] - '0');
        /* A length of 0 here is a leading zero, which a netstring may not have. */
        if (length == 0 || length > MAX_PAYLOAD_BYTES)
            return REQUEST_IS_MALFORMED;
    }
    if (digits < size && (digits == 0 || bytes[digits] != ':'))
        return REQUEST_IS_MALFORMED;
    *used = digits + 1 + length + 1;
    if (size < *used)
        return REQUEST_IS_PARTIAL;
    const char *payload = bytes + digits + 1, *space = memchr(payload, ' ', length);
    if (!space || payload[length] != ',')
        return REQUEST_IS_MALFORMED;
    *key = (bitsift_key){space + 1, (size_t)(payload + length - space - 1)};
    return REQUEST_IS_WHOLE;
}
