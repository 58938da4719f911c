#include "support/parallel.h"

#include "support/guard.h"
#include "support/memory.h"
#include "support/platform.h"

#include <pthread.h>
#include <stdatomic.h>
#include <time.h>

typedef struct {
    ParallelTask *task;
    void *context;
    size_t count;
    atomic_size_t next_index;
    atomic_uint next_worker;
    Guard *guard;
    atomic_bool lacked_memory;
} Loop;

static void take_tasks(void *argument) {
    Loop *loop = argument;
    unsigned worker = atomic_fetch_add(&loop->next_worker, 1);
    for (size_t index; (index = atomic_fetch_add(&loop->next_index, 1)) < loop->count;)
        loop->task(loop->context, index, worker);
}

static void *work(void *argument) {
    Loop *loop = argument;
    if (!guard_share(loop->guard, take_tasks, loop)) {
        loop->lacked_memory = true;
        loop->next_index = loop->count;
    }
    return NULL;
}

unsigned parallel_workers(size_t count, unsigned jobs) {
    return (unsigned)MAX(MIN(count, jobs ? jobs : platform_processors()), 1);
}

void parallel_for(size_t count, unsigned jobs, ParallelTask *task, void *context) {
    Loop loop = {.task = task, .context = context, .count = count, .guard = guard_current()};
    unsigned wanted = parallel_workers(count, jobs) - 1, started = 0;
    pthread_t *threads = NEW(pthread_t, wanted);
    while (started < wanted && platform_start_thread(&threads[started], work, &loop))
        started++;
    work(&loop);
    while (started)
        pthread_join(threads[--started], NULL);
    memory_free(threads);
    if (loop.lacked_memory)
        guard_escape();
}

double clock_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
