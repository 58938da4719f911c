// Tries the repairs that a lead suggests, and keeps those whose help is unlikely to be chance.
#ifndef VLIW_JUDGE_DIAGNOSIS_FINDINGS_H
#define VLIW_JUDGE_DIAGNOSIS_FINDINGS_H

#include "judge/diagnosis/belief.h"

typedef struct {
    Repair repair;
    Benefit benefit;
    Belief belief;
} RepairFinding;

typedef struct {
    const History *history;
    Experiments experiments;
    ARRAY(RepairFinding) findings; // the best first
} Inquiry;

void inquiry_start(Inquiry *self, const History *history);
void inquiry_free(Inquiry *self);
// These stop once all the experiments together have done that much work.
void inquiry_try_guesses(Inquiry *self, const Lead *lead, uint64_t max_work);
void inquiry_try_probes(Inquiry *self, const Lead *lead, uint64_t max_work);
// For a likelier form of the best finding.
void inquiry_try_neighbours(Inquiry *self, const Lead *lead);
Help inquiry_best(const Inquiry *self);
// Whether the best finding says more than what can be observed with nothing tried.
bool inquiry_is_convincing(const Inquiry *self, const Lead *lead);
// Whether further experiments are not likely to find anything better.
bool inquiry_is_settled(const Inquiry *self);

#endif
