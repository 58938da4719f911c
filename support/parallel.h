// A parallel loop over POSIX threads.
#ifndef VLIW_SUPPORT_PARALLEL_H
#define VLIW_SUPPORT_PARALLEL_H

#include <stddef.h>

// `worker` is below parallel_workers(), and no two calls that overlap share one.
typedef void ParallelTask(void *context, size_t index, unsigned worker);

// How many threads parallel_for uses at most. A `jobs` of 0 means one for each processor.
unsigned parallel_workers(size_t count, unsigned jobs);

// Calls `task` for each index below `count`, handing them out in rising order, and waits.
void parallel_for(size_t count, unsigned jobs, ParallelTask *task, void *context);

// Seconds on a clock that never goes back.
double clock_seconds(void);

#endif
