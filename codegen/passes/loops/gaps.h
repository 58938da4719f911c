// Two addresses such as `x[i]` and `x[i + half]` lie apart by a gap that is known only at run time,
// as do any two arrays of a program that has them by pointers. A test before the loop can find that
// no store touches a word that a later access does.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_GAPS_H
#define VLIW_CODEGEN_PASSES_LOOPS_GAPS_H

#include "codegen/passes/loops/body.h"

// Whether the test covers these two, in this order. Others may still meet.
bool gap_is_covered(const LoopBody *body, const DagNode *store, const DagNode *later);

// Whether a store and another access step through one array with such a gap.
bool body_has_unknown_gaps(const LoopBody *body);
// Whether the test can be made, and would tell more than the addresses do.
bool gaps_can_be_tested(const LoopBody *body);
// Not zero if a store may meet a later access, in a loop of that many iterations that starts here.
DagId stitch_stores_meet(Stitcher *code, const LoopBody *body, DagId iterations);

#endif
