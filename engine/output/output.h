/* One series of records on its way out: to the caller, to a device or a pipe, or into a draft. Each
 * call dies on failure, and says nothing if that is a closed pipe. */
#ifndef OUTPUT_OUTPUT_H
#define OUTPUT_OUTPUT_H

#include "common/buffer.h"
#include "output/draft.h"

struct output {
    int fd;                    /* or -1 */
    struct draft *draft;       /* or NULL */
    const char *replaced_list; /* unless NULL, the draft takes the place of this input */
    size_t list;
    struct stat old_file; /* at the draft's path when the run began, or all zeros */
    bool goes_to_caller;
    bool may_be_unread; /* what else a shared pipe holds is not this job's to wait for */
};

struct output callers_output(void);

/* The bytes are whole records. If a file cannot take them all, it keeps none. */
void write_output(struct output *output, const void *bytes, size_t size);
_Noreturn void fail_to_write(int cause);
/* If the output is a file, gets it onto the disk. A commit must not get there before its lines. */
void sync_output(const struct output *output);

/* Whether a pipe or a socket still holds some of what was written. If its reader has gone and left
 * that, it counts as a closed pipe. TCP tells only what the other machine has received. */
bool has_unread_output(struct output *output);

/* The size of the file that the output extends. False if it goes anywhere else. */
bool find_end_of_output(const struct output *output, uint64_t *size);

/* A shell opens that file only for writing, so this opens it again. -1 on failure. */
int open_output_to_read(const struct output *output);

/* It is empty unless the output extends a file that can be read. The caller frees it. */
struct buffer start_of_extended_file(const struct output *output, size_t most_bytes);

#endif
