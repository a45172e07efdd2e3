/* bgzip writes gzip in many small members, so a file that is cut between two is still sound gzip.
 * Only the empty member with which it ends each file shows that nothing is missing. */
#ifndef INPUT_BGZIP_H
#define INPUT_BGZIP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct bgzip_watch {
    uint8_t header[18]; /* of the present member */
    size_t header_size;
    bool awaits_end_block;
};

/* Takes the packed bytes in order, each time from one member of any format. */
void watch_member(struct bgzip_watch *watch, const uint8_t *bytes, size_t size, bool has_ended);

#endif
