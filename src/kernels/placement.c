#include "kernels/placement.h"

/* The byte of lane `i`, where `open` lanes are open and they are turned round by `turn`. */
#define LANE(open, turn, i) (((i) + (turn)) % BS_LANES < (open) ? 0 : UINT64_C(64) << 8 * (i))

#define WORD(open, turn)                                                                           \
    (LANE(open, turn, 0) | LANE(open, turn, 1) | LANE(open, turn, 2) | LANE(open, turn, 3) |       \
     LANE(open, turn, 4) | LANE(open, turn, 5) | LANE(open, turn, 6) | LANE(open, turn, 7))

#define ROW(open)                                                                                  \
    {                                                                                              \
        WORD(open, 0), WORD(open, 1), WORD(open, 2), WORD(open, 3), WORD(open, 4), WORD(open, 5),  \
            WORD(open, 6), WORD(open, 7)                                                           \
    }

const uint64_t bs_closed_lanes[BS_LANES][BS_LANES] = {
    ROW(1), ROW(2), ROW(3), ROW(4), ROW(5), ROW(6), ROW(7), ROW(8),
};
