/* Lets threads do one step each in the order of their tickets. */
#ifndef TURNS_H
#define TURNS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct turns {
    _Alignas(64) atomic_uint_fast64_t current;
    atomic_uint sleepers;
    pthread_mutex_t lock;
    pthread_cond_t moved;
};

#define TURNS_INIT                                                                                 \
    { .lock = PTHREAD_MUTEX_INITIALIZER, .moved = PTHREAD_COND_INITIALIZER }

/* False if the turns were cancelled. */
bool await_turn(struct turns *turns, uint64_t ticket);
/* Only the thread whose turn it is may call these. */
void pass_turn(struct turns *turns);
void cancel_turns(struct turns *turns);

#endif
