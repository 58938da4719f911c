// A wide body (wide_body.h) while it is being built.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_WIDENER_H
#define VLIW_CODEGEN_PASSES_LOOPS_WIDENER_H

#include "codegen/passes/loops/wide_body.h"

typedef struct {
    DagId vector, lanes[VLEN]; // as far as they have been made; the second by iteration
    bool is_total;             // of a reduction
} WideValue;

typedef struct {
    const LoopBody *body;
    Stitcher code;
    WideBody *wide;
    DagId *steady;
    WideValue *values;      // by node
    VariableId *gathers_in; // by the output of a reduction: its lanes
} Widener;

// A scalar node's value in one iteration, and in all. What it is made from must have been built.
DagId widener_lane(Widener *self, DagId id, unsigned lane);
DagId widener_vector(Widener *self, DagId id);
void widener_build_lane(Widener *self, DagId id, unsigned lane);

// Builds nodes that have no vector form, or wait for each other. Returns whether that has taken one
// lane after another.
bool widener_build_recurrence(Widener *self, const DagId *nodes, size_t count);

#endif
