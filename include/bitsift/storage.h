/* Sets in files, streams and memory. All three hold the same bytes, which docs/reference/format.md
 * specifies.
 *
 * A call that reads a set takes its structure, size and the like from those bytes. From its options
 * it takes only the flags for the handle and for files, the allocator and max_bytes. A set that
 * needs more than max_bytes is refused with BITSIFT_ERROR_TOO_LARGE. Such a call gives
 * BITSIFT_ERROR_FORMAT, BITSIFT_ERROR_NEWER or BITSIFT_ERROR_DAMAGED for bytes that it cannot use.
 * Any call here can give BITSIFT_ERROR_IO. */
#ifndef BITSIFT_STORAGE_H
#define BITSIFT_STORAGE_H

#ifndef BITSIFT_H
#error "include bitsift.h, of which this is a part"
#endif

#include "keys.h"

/* ---- Files ---- */

/* Opens the set in a file. Free it with bitsift_free.
 *
 * By default it is for reading only, and takes no lock. With BITSIFT_WRITE it waits for the file's
 * one writer's lock, and holds that until it is freed. With BITSIFT_CREATE a missing file is made
 * from the options, as by bitsift_create. BITSIFT_SHARED cannot go with either of those.
 *
 * A large filter is read and checked piece by piece as keys need it, so any later call can give
 * BITSIFT_ERROR_DAMAGED or BITSIFT_ERROR_IO. The library never changes committed bytes. But if
 * another program truncates a file that is open with BITSIFT_SHARED, the reader gets SIGBUS. */
bitsift_status bitsift_open(const char *path, const bitsift_options *options, bitsift_set **set);

/* It must call task(argument, i) once for each i below `count`, on any threads and in any order,
 * and return when all those calls have. */
typedef void bitsift_task_runner(void *context, void (*task)(void *argument, size_t index),
                                 void *argument, size_t count);

/* Lets a set from bitsift_open read and check a large filter on the caller's threads. From now on,
 * any call that loads one calls `run_tasks` with `context`. NULL takes the threads back. This call
 * needs the set to itself, even with BITSIFT_THREAD_SAFE. */
void bitsift_lend_threads(bitsift_set *set, bitsift_task_runner *run_tasks, void *context);

/* Makes all changes to a set from bitsift_open durable, in one atomic step. After a failure the
 * file holds this commit or the one before. The set keeps its changes, so the call can be repeated.
 *
 * A large commit renames a new file over the old one. That fails with EBUSY if the file alone is
 * mounted into a container. errno is ESTALE if the file was moved or replaced since it was opened,
 * or if a small commit finds it overwritten. BITSIFT_ERROR_UNSUPPORTED if the set has no file. */
bitsift_status bitsift_commit(bitsift_set *set);

/* Discards a writer's changes since its last successful commit. The set keeps its address and its
 * lock, but bitsift_bitmap_of must be asked again. A reader has nothing to discard. After a failure
 * every call fails too, until a rollback succeeds. BITSIFT_ERROR_UNSUPPORTED if the set has no
 * file. */
bitsift_status bitsift_rollback(bitsift_set *set);

/* Brings a reader up to the latest commit, or to a file that was renamed over its own. BITSIFT_YES
 * if anything changed. Otherwise it gives BITSIFT_NO, at the cost of two system calls. A writer and
 * a set with no file always give BITSIFT_NO. After a failure every lookup fails too, until a
 * refresh succeeds. */
bitsift_status bitsift_refresh(bitsift_set *set);

/* Writes the set as a new file, which appears whole or not at all. The set is not tied to that
 * file.
 *
 * BITSIFT_ERROR_EXISTS if the path is taken, unless `flags` has BITSIFT_REPLACE. The call then
 * waits for that file's writer, unless `flags` also has BITSIFT_NO_WAIT. BITSIFT_ERROR_LOCKED if
 * this set is that writer. Only a set, even a damaged one, or an empty file is replaced, and the
 * new file has its permissions. Any other gives BITSIFT_ERROR_FORMAT. */
bitsift_status bitsift_save_file(const bitsift_set *set, const char *path, uint32_t flags);

/* Checks every committed byte of a file, in little memory. BITSIFT_OK if all is sound. It takes no
 * lock, and may run beside a writer. */
bitsift_status bitsift_verify(const char *path);

/* ---- Streams ---- */

typedef struct bitsift_stream {
    /* Each moves up to `size` bytes and returns how many: 0 at the end, negative on failure. */
    ptrdiff_t (*read)(void *context, void *buffer, size_t size);
    ptrdiff_t (*write)(void *context, const void *buffer, size_t size);
    void *context;
    /* The bytes there are to read, or 0 if unknown. Data that claims more is refused before any
     * allocation. Where the length is unknown, set max_bytes for data that you do not trust. */
    uint64_t length;
} bitsift_stream;

/* A stream that reads the bytes of `*unread`. That must outlive the stream, and moves on past each
 * read. The stream cannot write, and needs no freeing. */
bitsift_stream bitsift_memory_stream(bitsift_key *unread);

/* Writes the whole set to the stream. After a failure the stream may hold a part of it. */
bitsift_status bitsift_save(const bitsift_set *set, const bitsift_stream *stream);

/* Reads a set from the stream into memory, and reads nothing past its end. The set is writable, and
 * has no file. Free it with bitsift_free. */
bitsift_status bitsift_load(const bitsift_stream *stream, const bitsift_options *options,
                            bitsift_set **set);

/* ---- Memory ---- */

/* The number of bytes that bitsift_save would write now. */
uint64_t bitsift_saved_size(const bitsift_set *set);

/* Writes the whole set at the start of the buffer, and leaves the rest alone.
 * BITSIFT_ERROR_ARGUMENT if `size` is less than bitsift_saved_size, which another thread's add may
 * have raised. */
bitsift_status bitsift_save_memory(const bitsift_set *set, void *buffer, size_t size);

/* Writes `size` of those bytes from `offset` on. It is for a sender that keeps no state between
 * pieces. If the set changes meanwhile, the pieces will not load. BITSIFT_ERROR_ARGUMENT if the
 * piece would pass the end. */
bitsift_status bitsift_save_part(const bitsift_set *set, uint64_t offset, void *buffer,
                                 size_t size);

/* As bitsift_load, from a buffer. Bytes past the set's end are ignored. */
bitsift_status bitsift_load_memory(const void *buffer, size_t size, const bitsift_options *options,
                                   bitsift_set **set);

#endif
