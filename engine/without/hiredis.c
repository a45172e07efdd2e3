/* Takes the place of backends/server in a build without hiredis. */
#include "backends/backend.h"

const struct backend server_backend = {0};
