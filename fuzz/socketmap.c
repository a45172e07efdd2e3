/* The socketmap request parser. Its verdict must not depend on how the bytes arrive. */
#include "exercise.h"

#include "socketmap/request.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const char *bytes = (const char *)data;
    bitsift_key key;
    size_t used = 0, unwanted;
    enum request_state state;
    while ((state = parse_request(bytes, size, &key, &used)) == REQUEST_IS_WHOLE) {
        REQUIRE(used <= size && used <= MAX_PAYLOAD_BYTES + MAX_FRAMING_BYTES);
        REQUIRE((const char *)key.data > bytes &&
                (const char *)key.data + key.size == bytes + used - 1);
        for (size_t part = 0; part < used; part += 1 + part / 8)
            REQUIRE(parse_request(bytes, part, &key, &unwanted) == REQUEST_IS_PARTIAL);
        bytes += used;
        size -= used;
    }
    REQUIRE(state == REQUEST_IS_MALFORMED || size < MAX_PAYLOAD_BYTES + MAX_FRAMING_BYTES);
    return 0;
}
