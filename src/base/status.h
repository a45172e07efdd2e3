#ifndef BS_STATUS_H
#define BS_STATUS_H

#include "bitsift_front_ends.h"

/* Returns from the calling function if `call` fails. Only for functions with nothing to undo. */
#define BS_TRY(call)                                                                               \
    do {                                                                                           \
        bitsift_status tried_ = (call);                                                            \
        if (tried_ < 0)                                                                            \
            return tried_;                                                                         \
    } while (0)

/* For bytes that came from outside. */
#define BS_REQUIRE(condition) BS_TRY((condition) ? BITSIFT_OK : BITSIFT_ERROR_DAMAGED)

#endif
