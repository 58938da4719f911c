// The planner makes the choices that a plan leaves open. It costs each way to look nodes up by
// building the IR of a group or two, so it never needs to know what an operation costs where.
#ifndef VLIW_CODEGEN_FRONT_TREEWALK_PLANNER_H
#define VLIW_CODEGEN_FRONT_TREEWALK_PLANNER_H

#include "codegen/front/treewalk/plan.h"
#include "support/memory.h"

typedef struct {
    Plan plan;
    double bound;  // on its cycles, from its work
    double cycles; // expected
} RankedPlan;
typedef ARRAY(RankedPlan) RankedPlans;

// The fewest cycles first.
void ranked_plans_sort(RankedPlans *candidates);

// Lists the plans that agree with `given` and suit the target, the most promising first, with every
// choice made but those of choose_methods. Fails if there is none.
bool planner_rank(RankedPlans *candidates, const Target *target, const Plan *given, Error *error);

#endif
