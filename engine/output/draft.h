/* A draft is a file that is written under a hidden name, and takes its own only when it is whole.
 * Each call dies on failure, and then no draft is left. */
#ifndef OUTPUT_DRAFT_H
#define OUTPUT_DRAFT_H

#include "common/paths.h"
#include "output/packing.h"
#include "output/parquet_rows.h"

#define DRAFT_SUFFIX ".bitsift-tmp"

struct draft_plan {
    const char *path;
    const struct compression *compression; /* or NULL */
    struct parquet_inputs parquet;         /* if there are any, it is Parquet with rows of theirs */
    const char *suffix;                    /* of the hidden name, or NULL for DRAFT_SUFFIX */
    unsigned threads;
    const char *model; /* the file whose permissions it gets, or NULL for `mode` and the umask */
    mode_t mode;
};

struct draft;

struct draft *begin_draft(struct draft_plan plan);
void write_draft(struct draft *draft, const char *text, size_t size);
/* Returns the digest of the file. */
struct digest finish_draft(struct draft *draft);
/* After that. If it does not take its name, the file that has the name stays. Either way that name
 * is on the disk when this returns. */
void close_draft(struct draft *draft, bool takes_name);

void sync_directory(const char *directory);

#endif
