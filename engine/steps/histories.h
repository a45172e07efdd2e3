/* A task must read its lists as one machine would after all those before them. So the plan gives it
 * the history at that point, as bytes. */
#ifndef STEPS_HISTORIES_H
#define STEPS_HISTORIES_H

#include "records/history.h"

/* No bytes stand for a history without keys, and a single NUL for one that is not known. */
static inline bitsift_key pack_history(const struct history *history) {
    struct buffer bytes = {0};
    append(&bytes, "", history->has_keys);
    if (history->is_known)
        write_history(history, &bytes);
    return (bitsift_key){bytes.bytes, bytes.size};
}

/* The history points into the bytes. */
static inline void unpack_history(bitsift_key bytes, struct history *history) {
    *history = (struct history){.use = USE_TO_DEDUP, .has_keys = bytes.size > 0};
    if (bytes.size)
        read_history(span_between((const char *)bytes.data + 1, end_of(bytes)), history);
}

#endif
