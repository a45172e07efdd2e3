/* What a set's keys were made from. A later list must give the same record the same key, so it is
 * read in the light of this. A saved set keeps it in a note. */
#ifndef RECORDS_HISTORY_H
#define RECORDS_HISTORY_H

#include "records/shapes.h"

#define HISTORY_NOTE "fields"

/* How a run uses its set. */
enum use { USE_TO_LOOK_UP, USE_TO_ADD, USE_TO_DEDUP };

struct history {
    enum use use;
    bool has_keys;
    struct seen_shapes seen; /* of this run alone */

    /* The rest is from the first table or JSON that gave it keys, if there was one. */
    bool is_known;
    size_t field_count; /* 0 if each whole record was a key */
    struct field fields[MAX_FIELDS];
    uint64_t width; /* 0 for JSON */
    enum first_row first_row;
    struct names names;
};

/* Takes the members from `is_known` on from a list whose syntax is settled. */
void learn_history(struct history *history, const struct syntax *syntax);

void write_history(const struct history *history, struct buffer *note);
/* The fields point into the note. One that is malformed leaves the history unknown. */
void read_history(bitsift_key note, struct history *history);

/* The fields as -f takes them. The caller frees the buffer. */
struct buffer typed_fields(const struct history *history);

#endif
