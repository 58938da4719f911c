// Former names, until api/ has moved to trials.h.
#ifndef VLIW_CODEGEN_FRONT_TREEWALK_AUDITION_H
#define VLIW_CODEGEN_FRONT_TREEWALK_AUDITION_H

#include "codegen/front/treewalk/trials.h"

#define Candidate RankedPlan
#define Candidates RankedPlans
#define audition rank_by_trials

#endif
