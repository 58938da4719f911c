// What each slot of somebody else's tree walk is for, judged from the reference values it computes.
#ifndef VLIW_JUDGE_DIAGNOSIS_ORIGINS_H
#define VLIW_JUDGE_DIAGNOSIS_ORIGINS_H

#include "judge/diagnosis/diagnosis.h"

// Both are null if the run is no tree walk that can be followed.
typedef struct {
    Origin *origins;   // by event, a group being VLEN walkers; null if the program names its rounds
    uint32_t *walkers; // by value: one more than its walker, or 0
} Inferred;

// A program whose slots have no purposes is given those that were inferred.
Inferred origins_infer(const Diagnosis *diagnosis, Program *program);
void inferred_free(Inferred *inferred);

#endif
