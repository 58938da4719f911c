// Repairs that are run on their looks alone, on a whole line at once. A replay follows one lane
// through one changed slot, so it is blind where several slots must change together, and to what
// steers the program: its loops and its pointers.
#ifndef VLIW_JUDGE_DIAGNOSIS_PROBE_H
#define VLIW_JUDGE_DIAGNOSIS_PROBE_H

#include "judge/diagnosis/lead.h"
#include "judge/diagnosis/spread.h"

// The common slips, for the lines nearest to the trouble first.
Repairs probe_repairs(Spreader *spreader, const Lead *lead);
// Those for the lines that make a constant, which is known to be wrong where it is used.
Repairs probe_makers(Spreader *spreader, const Lead *lead, ValueId constant);

#endif
