// The counter of a loop that may have many regions: it steps in the last, and nowhere else.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_COUNTER_H
#define VLIW_CODEGEN_PASSES_LOOPS_COUNTER_H

#include "codegen/passes/flow/loops.h"
#include "codegen/passes/loops/body.h"

typedef struct {
    CfgLoop loop;
    LoopBody last;          // its test is the loop's
    VariableValues written; // anywhere in the loop
    VariableId variable;
    uint32_t stride;
    bool has_other_exits;

    // The region before the head, and in its graph the test that skips the loop, if there is one.
    Stitcher before;
    DagId skips;
    DagId first;        // the variable's value
    DagId start, limit; // that the loop's test would compare before the first iteration
} LoopCounter;

// Whether the loop is entered only from the region before it, and goes round only from its last.
bool loop_is_plain(const Cfg *regions, CfgLoop loop, bool *has_other_exits);

// False, with nothing to free, if it has none.
bool counter_find(Compilation *compilation, CfgLoop loop, LoopCounter *counter);
void counter_free(LoopCounter *counter);

// By node of a graph that runs in the loop: whether it is the same in every iteration. The caller
// frees the result.
bool *counter_mark_fixed(const LoopCounter *counter, const Dag *dag);

#endif
