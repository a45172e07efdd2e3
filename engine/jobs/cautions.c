#include "jobs/cautions.h"

#include "records/comments.h"

void announce_wide_keys(const struct target *target, const struct question *question) {
    if (!is_blocklist_kind(target->info.keys))
        return;
    for (size_t i = 0; i < question->count; i++) {
        bitsift_key key = question->records->keys[i];
        const char *caution = bitsift_key_caution(target->info.keys, key.data, key.size);
        if (caution)
            warning("%s: %s %s", target->name, quoted_phrase(key.data, key.size).text, caution);
    }
}
