// The budget of a proof, the way out of one that cannot go on, and room for passing needs.
#ifndef VLIW_JUDGE_PROOF_FORMS_WORK_H
#define VLIW_JUDGE_PROOF_FORMS_WORK_H

#include "support/error.h"
#include "support/memory.h"
#include "support/monitor.h"

#include <setjmp.h>

typedef struct {
    char *bytes;
    size_t size;
} WorkBlock;

typedef struct {
    size_t block, used;
} WorkMark;

// A unit is about one word written or compared. Whatever is kept costs a unit for each word, so
// the budget bounds memory as well as time.
typedef struct {
    uint64_t spent, budget;
    uint64_t next_check; // of the budget and the monitor
    Monitor monitor;
    uint32_t nesting;

    jmp_buf *exit;
    bool out_of_budget;
    char why[256]; // the latest attempt gave up

    ARRAY(WorkBlock) blocks;
    WorkMark top;
} ProofWork;

// Calls `attempt`, and returns false if it gives up or brings the total spent past `limit`. It must
// keep what it allocates where its caller frees it.
bool work_try(ProofWork *work, uint64_t limit, void (*attempt)(void *context), void *context);
_Noreturn void work_give_up(ProofWork *work, const char *format, ...) PRINTF_LIKE(2);
void work_check(ProofWork *work);
void work_free(ProofWork *work);

static inline void work_spend(ProofWork *work, uint64_t units) {
    work->spent += units;
    if (work->spent >= work->next_check)
        work_check(work);
}

// Every cycle of calls passes through these, which give up long before the stack is full.
void work_enter(ProofWork *work);
static inline void work_leave(ProofWork *work) {
    work->nesting--;
}

// Uninitialised items, which last until `top` is set back to what it was before.
void *work_borrow(ProofWork *work, size_t count, size_t size) __attribute__((returns_nonnull));
#define BORROW(work, type, count) ((type *)work_borrow(work, count, sizeof(type)))

#endif
