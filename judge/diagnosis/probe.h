// Repairs that are run on their looks alone, on a whole line at once. A replay follows one lane
// through one changed slot, so it is blind where several slots must change together, and to what
// steers the program: its loops and its pointers.
#ifndef VLIW_JUDGE_DIAGNOSIS_PROBE_H
#define VLIW_JUDGE_DIAGNOSIS_PROBE_H

#include "judge/diagnosis/lead.h"
#include "judge/diagnosis/spread.h"

// The common slips, for the lines nearest to the trouble first.
Repairs probe_repairs(Spreader *spreader, const Lead *lead);
// The same for the lines around a repair. Where that mends the kernel, changing one of them
// may do so too, and be what was meant.
Repairs probe_neighbours(Spreader *spreader, const Lead *lead, const Repair *repair);

#endif
