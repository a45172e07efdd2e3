/* Puts the library's failures into messages that give the cause and the way out. */
#ifndef BACKENDS_STATUS_H
#define BACKENDS_STATUS_H

#include "records/records.h"

/* Call these before anything can change errno. The second gives one, or 0. */
const char *explain_status(bitsift_status status);
int system_error_of(bitsift_status status);

/* Dies at a failure, with a message that starts with `subject`. */
void require_success(bitsift_status status, const char *subject);

/* Fills in the failure for a key that a set refused. The set's name may be NULL. */
void fail_at_key(struct failure *failure, const struct records *records, size_t index,
                 bitsift_status status, const bitsift_info *info, const char *set_name);

void warn_if_overfilled(bitsift_info info, const char *set_name);

/* What to do if a file to import starts as a set or compressed data does, or else NULL. */
const char *advice_for_other_file(const void *start, size_t size);

/* Takes the results of bitsift_import_redisbloom. It dies with the cause of a failure, and warns of
 * a filter that is much worse than its owner thinks. */
void check_redisbloom_import(bitsift_status status, const bitsift_set *set, const char *subject);

/* What the set's count and capacity are in, such as "keys". */
const char *what_is_counted(const bitsift_info *info);

#endif
