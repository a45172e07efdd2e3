/* A child of fork has copies of all locks, but only the thread that forked, so a lock that another
 * thread held would never be released. Whatever has a lock asks here to be mended in the child. */
#ifndef BS_FORK_H
#define BS_FORK_H

#include <sys/queue.h>

/* Starts as all zeros. */
struct bs_fork_watch {
    LIST_ENTRY(bs_fork_watch) link;
    void (*mend)(void *owner);
    void *owner;
};

/* `mend` runs in each child before fork returns. It must not allocate or wait. Starting a watch
 * again does nothing. */
void bs_watch_forks(struct bs_fork_watch *watch, void (*mend)(void *owner), void *owner);
/* Also takes a watch that was never started. */
void bs_unwatch_forks(struct bs_fork_watch *watch);

#endif
