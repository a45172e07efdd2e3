/* A source that gives another's UTF-16 as UTF-8. */
#ifndef INPUT_UTF16_H
#define INPUT_UTF16_H

#include "input/source.h"

bool starts_with_utf16_mark(const struct buffer *text);

/* It takes `stored` over, and closes it in the end. `start` is what has been read of that, from the
 * byte-order mark on. */
struct source *open_utf16_source(struct source *stored, const struct buffer *start);

#endif
