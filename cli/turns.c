#include "turns.h"

#include <sched.h>

#define CANCELLED UINT64_MAX

/* Most waits are shorter than waking a thread takes. Longer spins slow a pipe's writer. */
enum { YIELDS_BEFORE_SLEEP = 100 };

bool await_turn(struct turns *turns, uint64_t ticket) {
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && turns->current < ticket; i++)
        sched_yield();
    if (turns->current < ticket) {
        pthread_mutex_lock(&turns->lock);
        turns->sleepers++;
        while (turns->current < ticket)
            pthread_cond_wait(&turns->moved, &turns->lock);
        turns->sleepers--;
        pthread_mutex_unlock(&turns->lock);
    }
    return turns->current == ticket;
}

static void move_to(struct turns *turns, uint64_t ticket) {
    turns->current = ticket;
    if (turns->sleepers) {
        pthread_mutex_lock(&turns->lock);
        pthread_cond_broadcast(&turns->moved);
        pthread_mutex_unlock(&turns->lock);
    }
}

void pass_turn(struct turns *turns) {
    move_to(turns, turns->current + 1);
}

void cancel_turns(struct turns *turns) {
    move_to(turns, CANCELLED);
}
