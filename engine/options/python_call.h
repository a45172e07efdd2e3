/* A job as a line of Python, for one that only the Python package can do. */
#ifndef OPTIONS_PYTHON_CALL_H
#define OPTIONS_PYTHON_CALL_H

#include "options/job.h"

/* Dies with that line if one of the lists is Parquet, and the caller has no library for it. */
void refer_parquet_to_python(const struct job *job, const struct lists *lists);

#endif
