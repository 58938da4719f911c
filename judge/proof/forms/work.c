#include "judge/proof/forms/work.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    CHECK_INTERVAL = 1 << 20, // some milliseconds
    BLOCK_BYTES = 1 << 16,
    MAX_CALL_NESTING = 200,
};

bool work_try(ProofWork *work, uint64_t limit, void (*attempt)(void *context), void *context) {
    jmp_buf exit, *outer_exit = work->exit;
    const uint64_t outer_budget = work->budget;
    const uint32_t nesting = work->nesting;
    const WorkMark top = work->top;
    volatile bool finished = false;
    work->exit = &exit;
    work->budget = MIN(limit, outer_budget);
    work->next_check = 0;
    work->out_of_budget = false;
    if (!setjmp(exit)) {
        attempt(context);
        finished = true;
    }
    work->exit = outer_exit;
    work->budget = outer_budget;
    work->next_check = 0;
    work->nesting = nesting;
    work->top = top;
    return finished;
}

void work_give_up(ProofWork *work, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(work->why, sizeof work->why, format, arguments);
    va_end(arguments);
    longjmp(*work->exit, 1);
}

void work_check(ProofWork *work) {
    if (work->spent >= work->budget || monitor_is_stopped(&work->monitor)) {
        work->out_of_budget = true;
        work_give_up(work, "the budget of work ran out");
    }
    work->next_check = MIN(work->spent + CHECK_INTERVAL, work->budget);
}

void work_enter(ProofWork *work) {
    if (++work->nesting > MAX_CALL_NESTING)
        work_give_up(work, "choices are nested too deeply");
}

void *work_borrow(ProofWork *work, size_t count, size_t size) {
    size_t bytes = CEIL_DIV(count * size, sizeof(uint64_t)) * sizeof(uint64_t);
    for (WorkMark *top = &work->top;; *top = (WorkMark){top->block + 1, 0}) {
        if (top->block == work->blocks.count) {
            size_t room = MAX(2 * bytes, BLOCK_BYTES);
            work_spend(work, room / sizeof(uint32_t));
            ARRAY_PUSH(work->blocks, (WorkBlock){memory_resize(NULL, room, 1), room});
        }
        WorkBlock block = work->blocks.items[top->block];
        if (bytes <= block.size - top->used) {
            top->used += bytes;
            return block.bytes + top->used - bytes;
        }
    }
}

void work_free(ProofWork *work) {
    ARRAY_EACH (WorkBlock, block, work->blocks)
        memory_free(block->bytes);
    ARRAY_FREE(work->blocks);
}
