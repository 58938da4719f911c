// Each block starts with a header that links it to the guard under which it was allocated.
#include "support/memory.h"

#include "support/guard.h"
#include "support/platform.h"

#include <pthread.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

typedef struct Header Header;
struct Header {
    _Alignas(max_align_t) Guard *guard; // or null
    Header *previous, *next;
};

struct Guard {
    pthread_mutex_t lock;
    Header blocks; // a ring
    atomic_bool is_abandoned;
};

// Where one thread goes when memory runs out.
typedef struct {
    jmp_buf exit;
    Guard *guard; // null if blocks are not noted
    Deferred *newest;
} Frame;

static _Thread_local Frame *frame;

static void *attach(Header *block, Guard *guard) {
    block->guard = guard;
    if (guard) {
        pthread_mutex_lock(&guard->lock);
        block->previous = &guard->blocks;
        block->next = guard->blocks.next;
        block->previous->next = block->next->previous = block;
        pthread_mutex_unlock(&guard->lock);
    }
    return block + 1;
}

static Header *detach(void *items) {
    Header *block = (Header *)items - 1;
    if (block->guard) {
        pthread_mutex_lock(&block->guard->lock);
        block->previous->next = block->next;
        block->next->previous = block->previous;
        pthread_mutex_unlock(&block->guard->lock);
    }
    return block;
}

static size_t block_bytes(size_t count, size_t size) {
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX - sizeof(Header))
        guard_escape();
    return sizeof(Header) + bytes;
}

static void *adopt(Header *block, size_t bytes) {
    if (!block)
        guard_escape();
    platform_prefer_huge_pages(block, bytes);
    return attach(block, guard_current());
}

void *memory_new(size_t count, size_t size) {
    size_t bytes = block_bytes(count, size);
    return adopt(calloc(1, bytes), bytes);
}

void *memory_resize(void *items, size_t count, size_t size) {
    size_t bytes = block_bytes(count, size);
    if (!items)
        return adopt(malloc(bytes), bytes);
    Header *old = detach(items);
    Guard *guard = old->guard;
    Header *block = realloc(old, bytes);
    if (!block) {
        attach(old, guard);
        guard_escape();
    }
    platform_prefer_huge_pages(block, bytes);
    return attach(block, guard);
}

void *memory_copy(const void *items, size_t count, size_t size) {
    void *copy = memory_resize(NULL, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

void memory_free(void *items) {
    if (items)
        free(detach(items));
}

Guard *guard_current(void) {
    return frame ? frame->guard : NULL;
}

void guard_defer(Deferred *deferred, void (*release)(void *resource), void *resource) {
    *deferred = (Deferred){release, resource, frame ? frame->newest : NULL};
    if (frame)
        frame->newest = deferred;
}

void guard_cancel(const Deferred *deferred) {
    if (frame)
        frame->newest = deferred->older;
}

static void unlock(void *lock) {
    pthread_mutex_unlock(lock);
}

void guard_lock(Deferred *held, pthread_mutex_t *lock) {
    pthread_mutex_lock(lock);
    guard_defer(held, unlock, lock);
}

void guard_unlock(const Deferred *held) {
    guard_cancel(held);
    unlock(held->resource);
}

void guard_escape(void) {
    if (!frame) {
        fputs("vliw: out of memory\n", stderr);
        abort();
    }
    for (Deferred *deferred; (deferred = frame->newest);) {
        frame->newest = deferred->older;
        deferred->release(deferred->resource);
    }
    longjmp(frame->exit, 1);
}

void guard_abandon(Guard *guard) {
    guard->is_abandoned = true;
}

void guard_poll(void) {
    if (guard_current() && guard_current()->is_abandoned)
        guard_escape();
}

bool guard_share(Guard *guard, void (*work)(void *context), void *context) {
    Frame *outer = frame, own = {.guard = guard};
    if (setjmp(own.exit)) {
        frame = outer;
        return false;
    }
    frame = &own;
    work(context);
    frame = outer;
    return true;
}

typedef struct {
    GuardedWork *work;
    void *context;
    Error *error;
    bool result;
} Call;

static void make_call(void *context) {
    Call *call = context;
    call->result = call->work(call->context, call->error);
}

bool guard_run(GuardMode mode, GuardedWork *work, void *context, Error *error) {
    Guard guard = {.lock = PTHREAD_MUTEX_INITIALIZER};
    guard.blocks.previous = guard.blocks.next = &guard.blocks;
    Call call = {work, context, error, false};
    bool had_memory = guard_share(mode == GUARD_FREES ? &guard : NULL, make_call, &call);
    for (Header *block = guard.blocks.next, *next; block != &guard.blocks; block = next) {
        next = block->next;
        block->previous = block->next = NULL;
        if (had_memory)
            attach(block, guard_current());
        else
            free(block);
    }
    pthread_mutex_destroy(&guard.lock);
    if (!had_memory) // with no call that allocates
        *error = (Error){.kind = ERROR_MEMORY, .message = "out of memory"};
    return call.result;
}
