/* From a batch's text to its lines and keys. */
#ifndef RECORDS_H
#define RECORDS_H

#include "arguments.h"
#include "batch.h"

/* Leaves out the lines that a list of kind `skipping` takes as blank. */
void find_records(struct batch *batch, const struct list_format *format, bitsift_key_kind skipping);

uint64_t count_byte(const char *text, size_t size, char byte);

#endif
