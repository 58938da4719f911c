// Finding the slots that most likely made a run go wrong.
#ifndef VLIW_JUDGE_DIAGNOSIS_SUSPECTS_H
#define VLIW_JUDGE_DIAGNOSIS_SUSPECTS_H

#include "judge/diagnosis/diagnosis.h"

// Fills in the symptom and the suspects, from the evidence of a diagnosis that is otherwise
// complete: the same one, or that of a run which went on past its fault.
void suspects_find(Diagnosis *diagnosis, const Diagnosis *evidence);

#endif
