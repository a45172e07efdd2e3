/* Release 0.1 wrote filters to the AOF as BF.LOADCHUNK. Where that command is RedisBloom's, it
 * refuses them, and the server would go on without those keys and lose them at its next rewrite. */
#ifndef OLD_LOG_H
#define OLD_LOG_H

#include "server.h"

/* Ends a server that has read such an AOF, with the cure in its log. */
void watch_for_lost_chunks(Context *context);

#endif
