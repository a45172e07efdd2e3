/* Keeps a file's name or a key from breaking the line that it is printed in, or upsetting a
 * terminal. */
#ifndef COMMON_ESCAPES_H
#define COMMON_ESCAPES_H

#include "bitsift.h"
#include "common/buffer.h"

/* Writes each byte of a control character as \xNN, and returns the size. `out` has room for four
 * times the text. */
size_t escape_controls(const char *text, size_t size, char *out);

/* Appends the key as it is or, if it has a control character, quoted as in $'a\x09b'. */
void append_as_field(struct buffer *out, bitsift_key key);

bool looks_quoted(bitsift_key key);

/* For a field that looks quoted. Writes the key that append_as_field would have made it of, or else
 * the field itself. Returns the size, which is at most the field's. */
size_t read_field(bitsift_key field, char *out);

#endif
