/* What the files that make up a scope share. */
#ifndef COMMON_SCOPE_INSIDES_H
#define COMMON_SCOPE_INSIDES_H

#include "common/scope.h"
#include "common/stop.h"

#include <locale.h>
#include <pthread.h>
#include <setjmp.h>

/* A member of a ring, or the ring's own head. */
struct link {
    struct link *older, *newer;
};

struct scope {
    struct caller caller;
    struct stop failure, cancellation;
    atomic_int job_status; /* of the first thread that died */
    locale_t locale;       /* "C", so that no program's own can change how text is read */
    const char *lack_of_memory;
    struct hidden_credentials *credentials;

    pthread_mutex_t lock; /* for the three rings */
    struct link blocks, holdings, sleepers;
};

struct thread {
    struct scope *scope;
    jmp_buf *way_out;
    pthread_mutex_t *lock; /* the one that it has taken, so many times */
    unsigned lock_count;
    struct thread *youngest_child, *older_sibling;
    pthread_t id;
    void (*work)(void *context);
    void *context;
};

/* NULL outside a scope. It is the engine's only variable. */
extern _Thread_local struct thread *this_thread;

/* Each takes the scope's lock. */
void link_newest(struct link *ring, struct link *member);
void unlink_member(struct link *member);

/* Does the thread's work on the calling one. */
void run_as(struct thread *thread);
/* For a thread whose scope has failed. */
_Noreturn void unwind(void);

void let_go_of_all(struct scope *scope);
void free_all_blocks(struct scope *scope);

#endif
