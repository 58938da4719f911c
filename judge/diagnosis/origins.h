// What each slot of somebody else's tree walk is for, judged from the reference values it computes.
#ifndef VLIW_JUDGE_DIAGNOSIS_ORIGINS_H
#define VLIW_JUDGE_DIAGNOSIS_ORIGINS_H

#include "judge/diagnosis/diagnosis.h"

// One for each event, a group being VLEN walkers; release with memory_free(). The purposes are
// added to the program's strings. Null if the program names its own rounds, or its walk cannot be
// followed.
Origin *origins_infer(const Diagnosis *diagnosis, Program *program);

#endif
