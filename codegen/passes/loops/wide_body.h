// VLEN iterations of a scalar loop as one, with each iteration in a lane.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_WIDE_BODY_H
#define VLIW_CODEGEN_PASSES_LOOPS_WIDE_BODY_H

#include "codegen/passes/loops/dependences.h"

// A reduction of the scalar loop, which the wide one gathers lane by lane.
typedef struct {
    Reduction kind;
    VariableId total, lanes;
} WideReduction;

typedef struct {
    Dag dag; // goes round until `counter` has been counted down to zero
    VariableId counter;
    ARRAY(WideReduction) reductions;
    const DagNode *serial; // of the scalar body: an operation that is done lane by lane, or null
} WideBody;

// The body must have no vector that varies.
WideBody wide_body_build(Compilation *compilation, CfgId loop, const LoopBody *body,
                         const Dependences *dependences);

#endif
