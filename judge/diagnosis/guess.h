// The repairs that are worth a run.
#ifndef VLIW_JUDGE_DIAGNOSIS_GUESS_H
#define VLIW_JUDGE_DIAGNOSIS_GUESS_H

#include "judge/diagnosis/lead.h"
#include "judge/diagnosis/repair.h"

typedef enum {
    GUESS_QUICKLY,    // for the nearest suspects, and with no search of scratch
    GUESS_THOROUGHLY, // which takes twenty times as long, and gives the quick ones too
} GuessDepth;

// Those that set the lead's own lane right, the most believable first. Each is of one slot.
Repairs guess_repairs(const History *history, const Lead *lead, GuessDepth depth);

#endif
