/* Standard output. A failure ends the process: quietly for a closed pipe, else with a message. */
#ifndef OUTPUT_STDOUT_H
#define OUTPUT_STDOUT_H

#include <stddef.h>

void write_output(const void *bytes, size_t size);
/* For what went through stdio. */
void flush_output(void);
/* If the output is a file, gets it onto the disk. A commit must not get there before its lines. */
void sync_output(void);

/* If the output goes onto the end of a file whose last line a crash cut short, ends that line.
 * Otherwise the next line would be joined to it, and so be in the set but not in the file. */
void end_torn_line(char terminator);

#endif
