// Finding the slots that most likely made a run go wrong.
#ifndef VLIW_JUDGE_DIAGNOSIS_SUSPECTS_H
#define VLIW_JUDGE_DIAGNOSIS_SUSPECTS_H

#include "judge/diagnosis/diagnosis.h"

// Fills in the symptom and the suspects. Needs the rest of the diagnosis.
void suspects_find(Diagnosis *diagnosis);

#endif
