/* A job of the engine, as jobs.c and parquet.c share it. */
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

#endif
