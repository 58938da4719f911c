// The planner's last step: trading the load and flow slots that a walk leaves idle for arithmetic.
#ifndef VLIW_CODEGEN_FRONT_TREEWALK_SLACK_H
#define VLIW_CODEGEN_FRONT_TREEWALK_SLACK_H

#include "codegen/backend/work.h"
#include "codegen/front/treewalk/plan.h"

enum {
    ROUND_CYCLES = 11, // the latency of a round
    RAMP_CYCLES = 3,   // of arithmetic that the start and the end leave idle
};

// Makes the plan's open choices of immediates, broadcasts and endings. `demand` is the kernel's
// with none of those trades made.
void spend_idle_slots(Plan *plan, const Target *target, const Demand *demand);

#endif
