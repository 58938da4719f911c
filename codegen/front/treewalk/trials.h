// The planner's estimates know little of scratch and latency, so its best few plans, and some
// variations on the winner, are compiled briefly and compared.
#ifndef VLIW_CODEGEN_FRONT_TREEWALK_TRIALS_H
#define VLIW_CODEGEN_FRONT_TREEWALK_TRIALS_H

#include "codegen/backend/backend.h"
#include "codegen/front/treewalk/planner.h"

// Lists plans that agree with `given` and fitted in scratch, the best first. Fails if there is
// none. Of `search`, it needs the effort, as a longer search suits a bolder plan.
bool rank_by_trials(RankedPlans *ranked, const Target *target, const Plan *given,
                    const SearchOptions *search, Error *error);

#endif
