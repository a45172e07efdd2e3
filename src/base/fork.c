#include "base/fork.h"

#include <pthread.h>

static LIST_HEAD(, bs_fork_watch) watches;
static pthread_mutex_t watches_lock = PTHREAD_MUTEX_INITIALIZER;

static void lock_watches(void) {
    pthread_mutex_lock(&watches_lock);
}

static void unlock_watches(void) {
    pthread_mutex_unlock(&watches_lock);
}

static void mend_child(void) {
    for (struct bs_fork_watch *watch = LIST_FIRST(&watches); watch; watch = LIST_NEXT(watch, link))
        watch->mend(watch->owner);
    unlock_watches();
}

static void install_handlers(void) {
    pthread_atfork(lock_watches, unlock_watches, mend_child);
}

void bs_watch_forks(struct bs_fork_watch *watch, void (*mend)(void *owner), void *owner) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (watch->mend)
        return;
    pthread_once(&once, install_handlers);
    watch->mend = mend;
    watch->owner = owner;
    lock_watches();
    LIST_INSERT_HEAD(&watches, watch, link);
    unlock_watches();
}

void bs_unwatch_forks(struct bs_fork_watch *watch) {
    if (!watch->mend)
        return;
    lock_watches();
    LIST_REMOVE(watch, link);
    unlock_watches();
}
