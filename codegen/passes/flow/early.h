// The first steps of a region, done ahead of it by each region that may lead there. They change
// nothing and cannot fault, so it does no harm if they are not wanted.
#ifndef VLIW_CODEGEN_PASSES_FLOW_EARLY_H
#define VLIW_CODEGEN_PASSES_FLOW_EARLY_H

#include "codegen/passes/flow/stitch.h"

typedef struct {
    Dag dag;             // a copy of the region's
    bool *is_early;      // by node
    VariableId *kept_in; // by early node that the rest reads, from 1
    uint32_t kept_words;
} EarlySteps;

// Takes that many steps of the longest chains, and adds variables for their values.
EarlySteps early_steps_choose(Compilation *compilation, const Dag *dag, uint32_t steps);
void early_steps_free(EarlySteps *early);

void early_steps_write(const EarlySteps *early, Stitcher *code);
// Adds what is left of the region, and returns its jump's test, or 0.
DagId early_steps_write_rest(const EarlySteps *early, Stitcher *code);

#endif
