/* One text can be packed into different bytes, by another processor or another library. */
#ifndef INPUT_SAME_TEXT_H
#define INPUT_SAME_TEXT_H

#include <stdbool.h>

/* Whether two regular files unpack to the same text. False if either cannot be read to its end. */
bool have_same_text(const char *one, const char *other);

#endif
