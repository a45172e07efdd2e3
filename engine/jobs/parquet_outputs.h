/* Rows of Parquet go only into Parquet, and that only into a file. */
#ifndef JOBS_PARQUET_OUTPUTS_H
#define JOBS_PARQUET_OUTPUTS_H

#include "options/job.h"
#include "output/parquet_rows.h"

/* Dies at an option that does not go with the lists that are Parquet. */
void check_parquet_options(const struct job *job, const struct lists *lists);

/* The inputs whose rows one output gets, or none if it is text. Dies if they and the output do not
 * go together. */
struct parquet_inputs parquet_inputs_for(const char *output, const struct job *job,
                                         const struct lists *lists);

#endif
