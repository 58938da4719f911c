// VLEN iterations of a scalar loop as one, with each iteration in a lane.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_WIDE_BODY_H
#define VLIW_CODEGEN_PASSES_LOOPS_WIDE_BODY_H

#include "codegen/passes/loops/dependences.h"

// A reduction of the scalar loop, which the wide one gathers lane by lane. A least or greatest may
// have companions, such as the place where it was found. They follow it in the list, with no kind.
typedef struct {
    Reduction kind;
    VariableId total, lanes;
    VariableId stamps; // if it has companions: in which iteration each lane took its term; or 0
    bool keeps_last;   // of equal terms
} WideReduction;

typedef struct {
    Dag dag; // goes round until `counter` has been counted down to zero
    VariableId counter;
    ARRAY(WideReduction) reductions;
    const DagNode *serial; // of the scalar body: an operation that is done lane by lane, or null
    bool is_independent;   // no iteration needs anything of another, but in plain reductions
} WideBody;

// The body must have no vector that varies.
WideBody wide_body_build(Compilation *compilation, CfgId loop, const LoopBody *body,
                         const LoopDependences *dependences);

// Numbers that are not 0, and rise from lane to lane and as the counter falls.
DagId wide_iteration_stamps(Stitcher *code, VariableId counter);
void wide_start_reductions(Stitcher *code, const WideBody *wide);
void wide_finish_reductions(Stitcher *code, const WideBody *wide);

typedef struct {
    VariableId to, from;
} VariableCopy;

// Where iterations are independent, one more vector deals with the remainder: that of the last VLEN
// iterations, some of which the loop does too. It is worked out before the loop, from the same
// values, and takes effect after it.
typedef struct {
    ARRAY(DagNode) stores; // whose arguments are variables
    ARRAY(VariableCopy) results;
} LastVector;

// There must be VLEN iterations at least, and the reductions must have been started.
LastVector wide_start_last_vector(Stitcher *code, const LoopBody *scalar, const WideBody *wide,
                                  DagId iterations);
void wide_finish_last_vector(Stitcher *code, LastVector *last);

#endif
