// The take-home's development harness: `compare` and `vcompare` slots are checked against the
// reference, and each pause is matched with one of its two yields. At the first the walkers' values
// must still be the inputs, and at the second they must be final.
#ifndef VLIW_JUDGE_DIAGNOSIS_HARNESS_H
#define VLIW_JUDGE_DIAGNOSIS_HARNESS_H

#include "judge/kernel.h"

// False at the first check that fails. `report` gets whole lines either way. A fault, or a wrong
// result at the program's end, is left to scoring.
bool harness_run(const Kernel *kernel, Input input, uint64_t max_cycles, Text *report);

#endif
