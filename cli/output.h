/* Standard output. A failure ends the process: quietly for a closed pipe, else with a message. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include "batch.h"

void write_output(const void *bytes, size_t size);
/* For what went through stdio. */
void flush_output(void);
/* Where the output is a file, gets it onto the disk, as a commit must not get there first. */
void sync_output(void);

/* Where the output goes onto the end of a file whose last line a crash cut short, ends that line.
 * Otherwise the next one would be joined to it, and recorded without ever having been a line. */
void end_torn_line(char terminator);

/* Each appends to the batch's output. */
void gather_line(struct batch *batch, bitsift_key line, char terminator);
void gather_lines(struct batch *batch, uint8_t wanted_answer, char terminator);
void gather_answers(struct batch *batch, char terminator);

/* Prints a bitmap's values in ascending order. */
void write_values(const bitsift_bitmap *bitmap, char terminator);

_Noreturn void end_by_signal(int number);

#endif
