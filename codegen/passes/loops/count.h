// Code that counts a loop's iterations before they run.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_COUNT_H
#define VLIW_CODEGEN_PASSES_LOOPS_COUNT_H

#include "codegen/passes/loops/body.h"

// By node: the value in the coming iteration of each that is fixed or steps. The caller frees it.
DagId *stitch_steady_values(Stitcher *stitcher, const LoopBody *body);

typedef struct {
    DagId iterations;
    DagId is_wrong; // not zero if the counter wraps or misses its limit, so that the loop goes on
} LoopCount;

// For a loop whose test is known, from the values of its first iteration.
LoopCount stitch_count(Stitcher *stitcher, const LoopBody *body, const DagId *steady);
// The iterations, if they are known when compiling; or else 0.
uint32_t constant_count(Compilation *compilation, CfgId loop, const LoopBody *body);

// Takes one from a variable, and returns the test that goes round until it is zero.
DagId stitch_count_down(Stitcher *stitcher, VariableId counter);

#endif
