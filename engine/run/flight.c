#include "run/flight.h"

#include "common/threads.h"

void await_room_in_flight(struct flight *flight) {
    if (flight->bytes <= flight->most_bytes)
        return;
    take_lock(&flight->lock);
    while (flight->bytes > flight->most_bytes)
        sleep_on(&flight->has_room);
    give_up_lock();
}

void take_off(struct flight *flight, uint64_t bytes) {
    flight->bytes += bytes;
}

void land(struct flight *flight, uint64_t bytes) {
    if (atomic_fetch_sub(&flight->bytes, bytes) <= flight->most_bytes)
        return;
    pthread_mutex_lock(&flight->lock);
    pthread_cond_signal(&flight->has_room);
    pthread_mutex_unlock(&flight->lock);
}
