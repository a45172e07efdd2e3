#include "run/threads.h"

#include "common/memory.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

void run_on_threads(unsigned count, void *(*work)(void *context), void *context) {
    pthread_t *others = resize(NULL, count * sizeof *others);
    unsigned started = 0;
    while (started + 1 < count && pthread_create(&others[started], NULL, work, context) == 0)
        started++;
    work(context);
    for (unsigned i = 0; i < started; i++)
        pthread_join(others[i], NULL);
    free(others);
}

struct tasks {
    void (*task)(void *argument, size_t index);
    void *argument;
    size_t count;
    atomic_size_t next;
};

static void *take_tasks(void *context) {
    struct tasks *tasks = context;
    for (size_t index = tasks->next++; index < tasks->count; index = tasks->next++)
        tasks->task(tasks->argument, index);
    return NULL;
}

void run_tasks(void *context, void (*task)(void *argument, size_t index), void *argument,
               size_t count) {
    unsigned threads = *(const unsigned *)context;
    struct tasks tasks = {.task = task, .argument = argument, .count = count};
    run_on_threads(count < threads ? (unsigned)count : threads, take_tasks, &tasks);
}
