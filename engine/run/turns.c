/* Most waits are over in less time than it takes to wake a sleeping thread. So a thread first
 * yields for a while, and only then sleeps. Giving up a turn takes no lock unless someone sleeps.
 *
 * No wake-up is lost. A sleeper counts itself before it looks at `current` again, and the other
 * side moves `current` before it looks at the count, so at least one of them sees the other. */
#include "run/turns.h"

#include "common/threads.h"

#include <sched.h>

enum { YIELDS_BEFORE_SLEEP = 100 }; /* more would take time from a process that feeds the input */

void await_earlier_turns(struct turns *turns, uint64_t ticket) {
    for (int i = 0; i < YIELDS_BEFORE_SLEEP && turns->current < ticket; i++)
        sched_yield();
    if (turns->current >= ticket)
        return;
    take_lock(&turns->lock);
    turns->sleepers++;
    while (turns->current < ticket)
        sleep_on(&turns->moved);
    turns->sleepers--;
    give_up_lock();
}

struct turn take_turn(struct turns *turns, uint64_t ticket) {
    await_earlier_turns(turns, ticket);
    return (struct turn){.turns = turns, .is_held = true};
}

void give_up_turn(struct turn *turn) {
    if (!turn->is_held)
        return;
    turn->is_held = false;
    struct turns *turns = turn->turns;
    turns->current++;
    if (turns->sleepers) {
        pthread_mutex_lock(&turns->lock);
        pthread_cond_broadcast(&turns->moved);
        pthread_mutex_unlock(&turns->lock);
    }
}
