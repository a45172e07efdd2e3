/* Java cannot include a header, so it repeats some numbers. The build fails if one differs. */
#include "native.h"

#include <bitsift_Status.h> /* javac writes it */

#define SAME(in_java, in_c) _Static_assert((in_java) == (in_c), #in_java)

SAME(bitsift_Status_ARGUMENT, BITSIFT_ERROR_ARGUMENT);
SAME(bitsift_Status_MEMORY, BITSIFT_ERROR_MEMORY);
SAME(bitsift_Status_TOO_LARGE, BITSIFT_ERROR_TOO_LARGE);
SAME(bitsift_Status_FULL, BITSIFT_ERROR_FULL);
SAME(bitsift_Status_KEY, BITSIFT_ERROR_KEY);
SAME(bitsift_Status_RANGE, BITSIFT_ERROR_RANGE);
SAME(bitsift_Status_MISMATCH, BITSIFT_ERROR_MISMATCH);
SAME(bitsift_Status_UNSUPPORTED, BITSIFT_ERROR_UNSUPPORTED);
SAME(bitsift_Status_ALLOWLIST_FULL, BITSIFT_ERROR_ALLOWLIST_FULL);
SAME(bitsift_Status_FORMAT, BITSIFT_ERROR_FORMAT);
SAME(bitsift_Status_NEWER, BITSIFT_ERROR_NEWER);
SAME(bitsift_Status_DAMAGED, BITSIFT_ERROR_DAMAGED);
SAME(bitsift_Status_EXISTS, BITSIFT_ERROR_EXISTS);
SAME(bitsift_Status_LOCKED, BITSIFT_ERROR_LOCKED);
SAME(bitsift_Status_READ_ONLY, BITSIFT_ERROR_READ_ONLY);
SAME(bitsift_Status_ENOENT, ENOENT);
SAME(bitsift_Status_EACCES, EACCES);

SAME(OF_CALLS(OR), BITSIFT_OR);
SAME(OF_CALLS(AND), BITSIFT_AND);
SAME(OF_CALLS(XOR), BITSIFT_XOR);
SAME(OF_CALLS(AND_NOT), BITSIFT_ANDNOT);
