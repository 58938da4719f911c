// The tree-walk generator's candidates, as the planner needs them.
#ifndef VLIW_CODEGEN_FRONT_TREEWALK_PLANS_H
#define VLIW_CODEGEN_FRONT_TREEWALK_PLANS_H

#include "codegen/front/treewalk/plan.h"
#include "codegen/passes/planner.h"

// Lists plans that agree with `given` and fitted in scratch, the best first. Fails if there is
// none. Free the list either way.
bool rank_walk_plans(PlanTrials *ranked, const Target *target, const Plan *given,
                     const SearchOptions *search, Error *error);

#endif
