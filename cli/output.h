/* Standard output. A failure ends the process: quietly for a closed pipe, else with a message. */
#ifndef OUTPUT_H
#define OUTPUT_H

#include "batch.h"

void write_output(const void *bytes, size_t size);
/* For what went through stdio. */
void flush_output(void);
/* Where the output is a file, gets it onto the disk, as a commit must not get there first. */
void sync_output(void);

/* Each appends to the batch's output. */
void gather_line(struct batch *batch, bitsift_key line, char terminator);
void gather_lines(struct batch *batch, uint8_t wanted_answer, char terminator);
void gather_answers(struct batch *batch, char terminator);

/* Prints a bitmap's values in ascending order. */
void write_values(const bitsift_bitmap *bitmap, char terminator);

_Noreturn void end_by_signal(int number);

#endif
