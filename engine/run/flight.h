/* Bounds the text of the batches that are under way. A chunk is as long as its longest record, so
 * with long records fewer threads get one. */
#ifndef RUN_FLIGHT_H
#define RUN_FLIGHT_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

struct flight {
    uint64_t most_bytes;
    _Atomic uint64_t bytes;
    pthread_mutex_t lock;
    pthread_cond_t has_room;
};

#define FLIGHT_INIT(most)                                                                          \
    {                                                                                              \
        .most_bytes = (most), .lock = PTHREAD_MUTEX_INITIALIZER,                                   \
        .has_room = PTHREAD_COND_INITIALIZER                                                       \
    }

/* For the thread whose turn it is to read. The next chunk may then be of any size. */
void await_room_in_flight(struct flight *flight);

void take_off(struct flight *flight, uint64_t bytes);
void land(struct flight *flight, uint64_t bytes);

#endif
