// The tree-walk front end: from a plan whose choices are all made to the IR of a kernel.
#ifndef VLIW_CODEGEN_FRONT_TREEWALK_WALK_H
#define VLIW_CODEGEN_FRONT_TREEWALK_WALK_H

#include "codegen/front/treewalk/plan.h"
#include "codegen/ir/ir.h"

// Writes the walk of the first `groups` groups into an empty IR. All of them make a kernel; one or
// two show what the plan costs. Fails only if the plan does not suit the target.
bool walk_build(Ir *ir, const Target *target, const Plan *plan, uint32_t groups, Error *error);
// The same for at least `groups` of the last groups, and all whose words the tables borrow. Those
// wait in scratch, so this shows whether the whole kernel will fit.
bool walk_build_last(Ir *ir, const Target *target, const Plan *plan, uint32_t groups, Error *error);
// How many of the kernel's broadcasts could go through memory.
uint32_t walk_broadcasts(const Target *target, const Plan *plan);

#endif
