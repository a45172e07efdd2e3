/* The three structs of Arrow's C data interface. Their layout never changes, and is meant to be
 * declared by each user, so that nobody needs an Arrow library. */
#ifndef ARROW_ABI_H
#define ARROW_ABI_H

#include <stdint.h>

struct arrow_schema {
    const char *format, *name, *metadata;
    int64_t flags, child_count;
    struct arrow_schema **children;
    struct arrow_schema *dictionary; /* if it has one, the format is that of the indexes */
    void (*release)(struct arrow_schema *);
    void *private_data;
};

struct arrow_array {
    int64_t length;
    int64_t null_count; /* -1 if they have not been counted */
    int64_t offset;     /* in rows, into each buffer that has something for every row */
    int64_t buffer_count, child_count;
    const void **buffers;
    struct arrow_array **children;
    struct arrow_array *dictionary;
    void (*release)(struct arrow_array *); /* NULL at the end of a stream */
    void *private_data;
};

/* The first two give 0, or else an errno. */
struct arrow_stream {
    int (*get_schema)(struct arrow_stream *, struct arrow_schema *);
    int (*get_next)(struct arrow_stream *, struct arrow_array *);
    const char *(*get_last_error)(struct arrow_stream *);
    void (*release)(struct arrow_stream *);
    void *private_data;
};

#endif
