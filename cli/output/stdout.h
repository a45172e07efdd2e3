/* Standard output. A failure ends the process: quietly for a closed pipe, else with a message. */
#ifndef OUTPUT_STDOUT_H
#define OUTPUT_STDOUT_H

#include "common/buffer.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The bytes are whole records. If a file cannot take them all, it keeps none. */
void write_output(const void *bytes, size_t size);
/* For what went through stdio. */
void flush_output(void);
/* If the output is a file, gets it onto the disk. A commit must not get there before its lines. */
void sync_output(void);

/* Whether a pipe or a socket still holds some of what was written. If its reader has gone and left
 * that, it counts as a closed pipe. TCP tells only what the other machine has received. */
bool has_unread_output(void);

/* The size of the file that the output extends. False if it goes anywhere else. */
bool find_end_of_output(uint64_t *size);

/* It is empty unless the output extends a file that can be read. The caller frees it. */
struct buffer start_of_extended_file(size_t most_bytes);

#endif
