/* Cuts the lists into batches of whole records. One thread at a time may use it. */
#ifndef READER_H
#define READER_H

#include "batch.h"
#include "gunzip.h"
#include "survey.h"

struct reader {
    const struct lists *lists;
    size_t next_list;
    bool is_shared, has_ended;

    /* The list that is open. */
    const char *name;
    int fd;
    struct gunzip *gunzip; /* or NULL */
    struct window *window; /* or NULL */
    bool is_live, has_begun, has_mark, is_dense;
    uint64_t offset;       /* in its text */
    uint64_t bytes_read;   /* of all lists, as they are stored */
    struct buffer partial; /* the start of a record whose end is still to come */
};

void open_reader(struct reader *reader, const struct lists *lists, unsigned threads);
void close_reader(struct reader *reader);

/* Returns as soon as a whole record is there; after `pause_seconds` without input, if that is
 * positive, with a pause; false at the end or once stop_reading was called. */
bool read_batch(struct reader *reader, struct batch *batch, double pause_seconds);

/* Safe in a signal handler and from any thread. It lasts for the rest of the process. */
void stop_reading(void);

#endif
