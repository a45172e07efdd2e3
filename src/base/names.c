/* The words for key kinds, funnels and causes. A structure has its name in its own table. */
#include "bitsift.h"

#define NAME_IN(names, value) ((value) < sizeof(names) / sizeof *(names) ? (names)[value] : NULL)

const char *bitsift_key_kind_name(unsigned kind) {
    static const char *const names[] = {"text", "url", "domain", "email", "int", "access"};
    return NAME_IN(names, kind);
}

const char *bitsift_funnel_name(unsigned funnel) {
    static const char *const names[] = {"auto", "utf8", "bytes", "chars", "int", "long"};
    return NAME_IN(names, funnel);
}

const char *bitsift_cause_name(unsigned cause) {
    static const char *const names[] = {"none",   "allowlist", "name",    "address", "domain",
                                        "parent", "user",      "network", "similar", "words"};
    return NAME_IN(names, cause);
}
