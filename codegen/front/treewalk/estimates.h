// The ways to look nodes up that suit a target, and what the cost model says of each. It builds a
// group or two of each, so it never needs to know what an operation costs where.
#ifndef VLIW_CODEGEN_FRONT_TREEWALK_ESTIMATES_H
#define VLIW_CODEGEN_FRONT_TREEWALK_ESTIMATES_H

#include "codegen/front/treewalk/plan.h"
#include "codegen/passes/planner.h"

// Lists the plans that agree with `given`, the lowest estimate first, with every choice made but
// those of choose_methods. Fails if there is none.
bool estimate_walk_plans(PlanTrials *candidates, const Target *target, const Plan *given,
                         unsigned jobs, Error *error);

#endif
