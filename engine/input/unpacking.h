/* A source that unpacks another if its first bytes show that it is compressed. */
#ifndef INPUT_UNPACKING_H
#define INPUT_UNPACKING_H

#include "compression/compression.h"
#include "input/source.h"

/* It takes `stored` over, and closes it in the end. `by_name` is the format that the file's name
 * promises, or NULL. */
struct source *open_unpacking_source(struct source *stored, const struct compression *by_name);

#endif
