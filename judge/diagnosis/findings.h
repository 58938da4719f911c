// Tries the repairs that a lead suggests, and keeps those whose help is unlikely to be chance.
#ifndef VLIW_JUDGE_DIAGNOSIS_FINDINGS_H
#define VLIW_JUDGE_DIAGNOSIS_FINDINGS_H

#include "judge/diagnosis/experiment.h"

typedef struct {
    Diagnosis *diagnosis;
    History history;
    Experiments experiments;
    ARRAY(Suspect) findings; // the best first
    ARRAY(Repair) doubted;   // orders that helped, perhaps by chance
} Inquiry;

// Stops once all the experiments together have taken `max_steps`.
void findings_add(Inquiry *self, const Lead *lead, uint64_t max_steps);
Help findings_best(const Inquiry *self);

#endif
