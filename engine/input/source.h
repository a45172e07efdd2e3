/* A source is where the bytes of one list come from: a pipe, a file, the keys typed with -k, or
 * another source unpacked. It knows nothing of records. Each kind has a struct of its own that
 * starts with a struct source. */
#ifndef INPUT_SOURCE_H
#define INPUT_SOURCE_H

#include "common/buffer.h"
#include "common/failure.h"
#include "common/stop.h"
#include "input/digest.h"
#include "input/mapping.h"
#include "input/postponed.h"

enum read_result {
    READ_BYTES,
    READ_END,
    READ_PAUSE, /* nothing came in time, but more may */
    READ_STOP,
    READ_FAILURE,
};

struct read_request {
    struct buffer *into;  /* the bytes are appended to it */
    size_t size;          /* the most that is wanted; at least 1 */
    double pause_seconds; /* how long to wait before READ_PAUSE, or 0 to wait for ever */
    struct stop *stop;
    struct failure *failure; /* filled in for READ_FAILURE */
};

struct loan_request {
    /* The loan begins with this many of the last bytes that were read, which the caller then drops.
     */
    size_t unused;
    size_t size;                 /* the most that is wanted */
    uint64_t least_mapped_bytes; /* as in struct lists */
    /* Unless NULL, the bytes may instead be promised for the start of this empty buffer. Only the
     * last ones are then offered to `measure`. */
    struct buffer *into;
    /* Says how many of the bytes that are offered it takes. */
    size_t (*measure)(const void *context, const char *bytes, size_t size);
    const void *context;
};

/* Bytes with BUFFER_SLACK readable ones after them. The borrower shares the mapping to keep it
 * past the source's end, or else completes the read. */
struct loan {
    const char *bytes;
    size_t size;
    struct mapping *mapping;
    struct postponed_read read;
};

struct source {
    const struct source_functions *functions;
    const char *name;    /* for messages */
    bool is_live;        /* a pipe or a terminal, which can stay open and idle */
    uint64_t bytes_read; /* so far, as they are stored, for the progress bar */
};

struct source_functions {
    /* Returns as soon as it has any bytes. */
    enum read_result (*read)(struct source *source, const struct read_request *request);
    /* Gives the next bytes without copying them now. False if that cannot be done here, and NULL if
     * it never can. */
    bool (*lend)(struct source *source, const struct loan_request *request, struct loan *loan);
    /* Also frees the source. */
    void (*close)(struct source *source);
};

/* A descriptor that the scope holds, or -1. "-" is standard input. */
int open_to_read(const char *path);

/* A file or a pipe as it is, or standard input for "-". NULL, with errno set, on failure.
 * Unless `digest` is NULL, it gets that of a regular file's bytes when they have ended. */
struct source *open_file_source(const char *path, const char *name, struct digest *digest);

/* The text must outlive the source. */
struct source *open_typed_source(const char *text, size_t size, const char *name);

#endif
