// The take-home's development harness: `compare` and `vcompare` slots are checked against the
// reference, and each pause is matched with one of its two yields. At the first the walkers' values
// must still be the inputs, and at the second they must be final.
#ifndef VLIW_JUDGE_DIAGNOSIS_HARNESS_H
#define VLIW_JUDGE_DIAGNOSIS_HARNESS_H

#include "judge/kernel.h"
#include "judge/score.h"

// False at the first check that fails, or if the run, whose score on one input is given, went
// wrong in a way that no check saw. `report` gets whole lines either way.
bool harness_run(const Kernel *kernel, const Score *score, uint64_t max_cycles, Text *report);

#endif
