// Two addresses such as `x[i]` and `x[i + half]` lie apart by a gap that is known only at run time.
// A test before the loop can find that no store of it touches a word that a later access does. So
// it can for `x[kept] = x[i]`, where the store only falls further behind.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_GAPS_H
#define VLIW_CODEGEN_PASSES_LOOPS_GAPS_H

#include "codegen/passes/loops/body.h"

// Whether a store and another access step through one array with such a gap.
bool body_has_unknown_gaps(const LoopBody *body);
// Whether the test can be made, and would tell more than the addresses do.
bool gaps_can_be_tested(const LoopBody *body);
// Not zero if a store may meet a later access, in a loop of that many iterations that starts here.
DagId stitch_stores_meet(Stitcher *code, const LoopBody *body, DagId iterations);

#endif
