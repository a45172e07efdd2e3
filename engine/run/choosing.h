/* What printing.h is to text, for a batch from Parquet. */
#ifndef RUN_CHOOSING_H
#define RUN_CHOOSING_H

#include "run/batch.h"

struct choice {
    uint8_t verdict; /* of the rows to take */
    bool takes_asides;
};

/* Fills the empty buffer with a piece as output/parquet_rows.h describes it. */
void choose_rows(const struct batch *batch, struct ending ending, struct choice choice,
                 struct buffer *piece);

#endif
