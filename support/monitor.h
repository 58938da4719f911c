// How long work tells of its progress, and learns that it should stop. All zeros does neither.
#ifndef VLIW_SUPPORT_MONITOR_H
#define VLIW_SUPPORT_MONITOR_H

#include "support/error.h"

#include <stdatomic.h>

typedef struct {
    const atomic_bool *stop;
    // `stage` is a literal such as "scheduling", and `done` is from 0 to 1. Calls never overlap.
    void (*report)(void *context, const char *stage, double done);
    void *context;
} Monitor;

static inline bool monitor_is_stopped(const Monitor *monitor) {
    return monitor->stop && *monitor->stop;
}

// False, with ERROR_INTERRUPTED, once a stop has been asked for.
static inline bool monitor_goes_on(const Monitor *monitor, Error *error) {
    return !monitor_is_stopped(monitor) || error_raise(error, ERROR_INTERRUPTED, "interrupted");
}

static inline void monitor_report(const Monitor *monitor, const char *stage, double done) {
    if (monitor->report)
        monitor->report(monitor->context, stage, done);
}

#endif
