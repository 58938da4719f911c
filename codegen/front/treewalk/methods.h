// The planner's last step: where arithmetic binds, the mix of methods that move work from it to the
// other engines. What each method costs is counted from the IR of a few groups that use it.
#ifndef VLIW_CODEGEN_FRONT_TREEWALK_METHODS_H
#define VLIW_CODEGEN_FRONT_TREEWALK_METHODS_H

#include "codegen/front/treewalk/plan.h"

enum {
    ROUND_CYCLES = 11, // the latency of a round
    RAMP_CYCLES = 3,   // of arithmetic that the start and the end leave idle
};

// Makes the plan's open choices of picks, broadcasts and immediates. Its others must be made.
void choose_methods(Plan *plan, const Target *target);
// The same at no cost, by using none of the methods.
void choose_plain_methods(Plan *plan, const Target *target);

#endif
