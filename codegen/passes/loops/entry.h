// What the regions just before a loop say of how it starts.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_ENTRY_H
#define VLIW_CODEGEN_PASSES_LOOPS_ENTRY_H

#include "codegen/passes/loops/body.h"

// Notes in the head of each loop the constants that its variables start with.
void find_entry_constants(Compilation *compilation);
// Starts a graph that runs just before a loop, and knows those constants.
Stitcher stitch_before_loop(Compilation *compilation, CfgId loop);

typedef struct {
    uint32_t most_iterations; // as a guide only; or UINT32_MAX
    bool starts_short; // the counter does, of its limit, since a test skips the loop otherwise
} LoopEntry;

// For a test of the body's, on coming from the region before the head.
LoopEntry loop_entry(Compilation *compilation, CfgId head, const LoopBody *body, LoopTest test);

#endif
