/* Lets threads do something one at a time, in a fixed order. A mutex would give the first half of
 * that but not the second. Each thread holds a ticket, counted from 0, and waits until the turns
 * before its own have been given up. */
#ifndef RUN_TURNS_H
#define RUN_TURNS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct turns {
    _Alignas(64) atomic_uint_fast64_t current; /* on a cache line that no other turns share */
    atomic_uint sleepers;
    pthread_mutex_t lock;
    pthread_cond_t moved;
};

#define TURNS_INIT                                                                                 \
    { .lock = PTHREAD_MUTEX_INITIALIZER, .moved = PTHREAD_COND_INITIALIZER }

struct turn {
    struct turns *turns;
    bool is_held;
};

/* Returns when every earlier ticket has given up its turn. */
void await_earlier_turns(struct turns *turns, uint64_t ticket);

/* The same, and returns the turn, which is to be given up. */
struct turn take_turn(struct turns *turns, uint64_t ticket);

/* Does nothing if the turn has been given up already. */
void give_up_turn(struct turn *turn);

#endif
