// A lead is one thing that went wrong, a word of the result or the operand of a fault, with the
// values among which its cause must lie.
#ifndef VLIW_JUDGE_DIAGNOSIS_LEAD_H
#define VLIW_JUDGE_DIAGNOSIS_LEAD_H

#include "judge/diagnosis/history.h"

#define NO_ADDRESS UINT32_MAX

typedef struct {
    uint32_t address; // of the wrong word, or NO_ADDRESS for a fault
    ValueId end;      // what it holds, or the fault's operand; NO_VALUE if it was never touched
    uint32_t walker;  // or NO_WALKER
    uint32_t steps;   // of the walker that were right, its input being the first
    EventId deadline; // by which its next steps would have come, or NO_EVENT

    ARRAY(ValueId) members;  // that a change may pass through, in rising order
    ARRAY(ValueId) suspects; // those nearest to where it went wrong, the nearest first
} Lead;

Lead lead_follow(const History *history, uint32_t address);
void lead_free(Lead *lead);

#endif
