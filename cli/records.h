/* From a batch's text to its lines and keys. */
#ifndef RECORDS_H
#define RECORDS_H

#include "arguments.h"
#include "batch.h"

struct skipping {
    bitsift_key_kind kind; /* whose blank lines and comments are left out */
    bool reads_senders;    /* for lookups in a set of domains; see comments.h */
};

void find_records(struct batch *batch, const struct list_format *format, struct skipping skipping);

/* After the lookups: leaves out each line that may be a comment or a sender, unless found. */
void skip_unlisted_comments(struct batch *batch);

uint64_t count_byte(const char *text, size_t size, char byte);

#endif
