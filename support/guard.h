// Surviving a lack of memory. Work runs under a guard, which notes every block that it allocates.
// When an allocation fails, control leaves the work at once, and the guard frees those blocks.
//
// So work must lock with guard_lock, must name any other resource with guard_defer, and must not
// attach new blocks to an object that is older than the guard, unless it is GUARD_KEEPS. With no
// guard, a failed allocation aborts.
#ifndef VLIW_SUPPORT_GUARD_H
#define VLIW_SUPPORT_GUARD_H

#include "support/error.h"

#include <pthread.h>

typedef enum {
    GUARD_FREES, // after a failure, the blocks that the work allocated are freed
    GUARD_KEEPS, // they stay, for work that adds to an object which its owner will free
} GuardMode;

typedef bool GuardedWork(void *context, Error *error);

// What the work returns, or false with ERROR_MEMORY. Guards nest.
bool guard_run(GuardMode mode, GuardedWork *work, void *context, Error *error);

// A resource to release if memory runs out between guard_defer and guard_cancel. It lives on the
// caller's stack, and the newest is cancelled first.
typedef struct Deferred Deferred;
struct Deferred {
    void (*release)(void *resource);
    void *resource;
    Deferred *older;
};
void guard_defer(Deferred *deferred, void (*release)(void *resource), void *resource);
void guard_cancel(const Deferred *deferred);

// A lock under which work may allocate.
void guard_lock(Deferred *held, pthread_mutex_t *lock);
void guard_unlock(const Deferred *held);

// Leaves as a failed allocation does, for a library that reports one of its own.
_Noreturn void guard_escape(void);

// For threads that share their starter's guard. guard_share returns false if memory ran out, and
// the starter must then call guard_escape once they have all ended.
typedef struct Guard Guard;
Guard *guard_current(void);
bool guard_share(Guard *guard, void (*work)(void *context), void *context);

// Any thread may abandon the work under a guard. It then leaves, as if memory had run out, at its
// next guard_poll. That is for loops that may run for ever and have no monitor, such as a run.
void guard_abandon(Guard *guard);
void guard_poll(void);

#endif
