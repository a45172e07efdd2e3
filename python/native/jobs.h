/* A job of the engine, as jobs.c, parquet.c and tasks.c share it. */
#ifndef JOBS_H
#define JOBS_H

#include "native.h"

#include "engine.h"

#include <stdatomic.h>

struct job {
    struct scope *scope;
    PyObject *hear, *write;
    PyObject *call_parquet; /* as bitsift._running.Job._call_parquet describes it */
    /* These are only noted. To wait for the GIL after each batch would hold the job up. */
    atomic_ullong bytes, total_bytes, records;
};

/* Its context is the job. */
extern const struct parquet_library parquet_library;

/* Of a tuple of bytes and None. The caller frees the array. NULL with an exception. */
const char **strings_of(PyObject *tuple);

/* The task starts as all zeros, points into the dict, and must be freed even after a failure. */
bool read_task(PyObject *dict, struct task *task);
void free_task(struct task *task);
PyObject *describe_findings(const struct findings *findings);

#endif
