// A lead is one thing that went wrong, a word of the result or the operand of a fault, with the
// values among which its cause must lie.
#ifndef VLIW_JUDGE_DIAGNOSIS_LEAD_H
#define VLIW_JUDGE_DIAGNOSIS_LEAD_H

#include "judge/diagnosis/diagnosis.h"

#define NO_ADDRESS UINT32_MAX

// What all leads of one run share. The arrays are by value.
typedef struct {
    const Diagnosis *diagnosis;
    const Recording *recording;
    ValueId *earlier, *later; // in the same word, or NO_VALUE
    bool *is_constant;        // it owes nothing to the input
    bool *is_cleared;         // a right word of the result was made from it
    Walks walks;              // all zeros unless the diagnosis follows walkers
} History;

History history_make(const Diagnosis *diagnosis);
void history_free(History *history);

typedef struct {
    uint32_t address; // of the wrong word, or NO_ADDRESS for a fault
    ValueId end;      // what it holds, or the fault's operand; NO_VALUE if it was never touched
    uint32_t walker;  // or NO_WALKER
    uint32_t steps;   // of the walker that were right, its input being the first

    ARRAY(ValueId) members;  // that a change may pass through, in rising order
    ARRAY(ValueId) suspects; // those nearest to where it went wrong, the nearest first
} Lead;

Lead lead_follow(const History *history, uint32_t address);
void lead_free(Lead *lead);

#endif
