// Tells a mistake in a builder's scheduler from one in its slots, by running the slots one at a
// time in the order in which the builder made them.
#ifndef VLIW_JUDGE_DIAGNOSIS_MISORDER_H
#define VLIW_JUDGE_DIAGNOSIS_MISORDER_H

#include "judge/diagnosis/experiment.h"

typedef struct {
    Repair order;    // the first read on the way to the lead that the schedule changed
    Benefit benefit; // of the builder's order
    uint32_t reads;  // the slots that read from another slot than in that order
} MissedDependency;

// False if the order is not known, or is no better.
bool missed_dependency_find(MissedDependency *missed, Experiments *experiments, const Lead *lead);
void missed_dependency_format(Text *text, const History *history, const MissedDependency *missed);

#endif
