/* Cuts the lists into chunks of whole records. One thread at a time may use a reader. */
#ifndef INPUT_READER_H
#define INPUT_READER_H

#include "input/ahead.h"
#include "input/mapped_lists.h"
#include "input/tidying.h"
#include "records/history.h"

/* A stretch of one list. It starts as all zeros, and reuses its memory. */
struct chunk {
    /* It may be empty. BUFFER_SLACK bytes past its end can be read. After a failure it is what had
     * been read, which is not whole records and serves only to find the line number. */
    struct text text;
    struct syntax syntax; /* its list's own */
    size_t list;          /* that list's index */
    bool starts_list;
    bool ends_list;      /* each list that is read to its end has one such chunk */
    bool follows_mark;   /* it starts the list, and a byte-order mark was cut off before it */
    bool is_live;        /* from a pipe or a terminal */
    bool is_pause;       /* it is empty because the input has gone idle */
    uint64_t bytes_read; /* of all lists so far, as they are stored */
    struct failure failure;

    /* The text lies in the mapping if there is one, and otherwise in the buffer. A mapping lasts
     * until the reader is closed. */
    struct mapping *mapping;
    struct buffer buffer;
    struct postponed_read read; /* of the start of the buffer */
};

/* How many bytes the reader asks for at a time. A chunk is longer if one record is. */
struct chunk_sizes {
    size_t first;  /* at the start of each list */
    size_t usual;  /* the largest of the three */
    size_t dense;  /* after a chunk that ended in very short lines */
    size_t sample; /* that decides how a table is read, unless its first line is longer */
};

struct chunk_sizes chunk_sizes_for(unsigned threads);

struct reader {
    const struct lists *lists;
    struct chunk_sizes sizes;
    struct stop *stop;
    struct ahead *ahead;
    size_t next_list;
    uint64_t bytes_of_closed_lists;
    bool has_ended;
    struct history history; /* with the lists so far */
    struct mapped_list *mapped_lists;

    /* The list that is open. */
    struct source *source; /* NULL between lists */
    struct syntax syntax;
    struct tidying tidying;
    bool is_start_settled;
    bool is_settled;   /* its record format has seen all that it needs */
    bool has_begun;    /* a chunk of it has been given out */
    bool is_exhausted; /* its source has ended */
    bool is_dense;
    struct buffer partial; /* the start of a record whose end is still to come */
};

/* The lists and the stop must outlive the reader. With more than one thread, it starts its own to
 * unpack compressed files. */
void open_reader(struct reader *reader, const struct lists *lists, struct chunk_sizes sizes,
                 unsigned threads, struct stop *stop);
void close_reader(struct reader *reader);

/* Fills the chunk as soon as a whole record is there. If `pause_seconds` is positive and no input
 * comes for that long, gives a pause. Returns false, then and ever after, once the lists have
 * ended, a chunk has had a failure, or the stop is requested. */
bool read_chunk(struct reader *reader, struct chunk *chunk, double pause_seconds);

/* Does the part of the reading that needs no reader, and may give the chunk a failure. Call it
 * before the text is used. */
void complete_chunk(struct chunk *chunk);

void free_chunk(struct chunk *chunk);

struct remark {
    char text[2048];
};

/* A message with the name of the list and the line. The chunk starts at `first_line`. */
struct remark describe_failure(const struct failure *failure, const struct chunk *chunk,
                               uint64_t first_line);

#endif
