// What each slot of somebody else's tree walk is for, judged from the reference values it computes.
#ifndef VLIW_PROGRAMS_DIAGNOSIS_ORIGINS_H
#define VLIW_PROGRAMS_DIAGNOSIS_ORIGINS_H

#include "programs/diagnosis/diagnosis.h"

// One for each event, a group being VLEN walkers; release with free(). The purposes are added to
// the program's strings. Null if the program names its own rounds, or its walk cannot be followed.
Origin *origins_infer(const Diagnosis *diagnosis, Program *program);

#endif
