/* Values in RDB files, DUMP payloads and the rewritten AOF. */
#ifndef PERSISTENCE_H
#define PERSISTENCE_H

#include "server.h"

Type *create_value_type(Context *context);

#endif
