#ifndef BS_STATUS_H
#define BS_STATUS_H

#include "bitsift.h"

/* Returns from the calling function if `call` fails. Only for functions with nothing to undo. */
#define BS_TRY(call)                                                                               \
    do {                                                                                           \
        bitsift_status tried_ = (call);                                                            \
        if (tried_ < 0)                                                                            \
            return tried_;                                                                         \
    } while (0)

#endif
