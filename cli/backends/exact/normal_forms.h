/* The keys of a batch as they are compared. */
#ifndef BACKENDS_EXACT_NORMAL_FORMS_H
#define BACKENDS_EXACT_NORMAL_FORMS_H

#include "run/batch.h"

/* Fills in `normal_forms` and `count`. It stops at a key that is not of the kind, with a failure.
 */
void find_normal_forms(const bitsift_info *info, const struct records *records,
                       struct hashes *hashes);

#endif
