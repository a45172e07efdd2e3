#ifndef COMMON_STREAMS_H
#define COMMON_STREAMS_H

#include "bitsift.h"

/* For a stream whose functions may die. The library sees an error instead, and so gives back what
 * it has taken. The job then ends with the stream's own message, at the next `die`. */
bitsift_stream *guarded_stream(bitsift_stream stream);

#endif
