/* Reads the first records of some lists before their run, and leaves the lists as they were. */
#ifndef INPUT_TASTING_H
#define INPUT_TASTING_H

#include "input/reader.h"

struct tasting {
    struct chunk chunk;
    struct records records;

    struct lists lists;
    struct reader reader;
    struct stop stop;
    off_t input_offset;
};

/* For lists that are all regular files. The tasting must stay where it is until it has ended. */
void begin_tasting(struct tasting *tasting, const struct lists *lists);
/* Gives the next chunk and its records. False at the end, and at a fault in the text, which is left
 * for the run itself to report. */
bool taste_more(struct tasting *tasting);
void end_tasting(struct tasting *tasting);

#endif
