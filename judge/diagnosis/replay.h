// What a lead's values would have been, had one of them been different. It looks at one lane and a
// few dozen values, so thousands of changes can be tried before any is worth a whole run.
#ifndef VLIW_JUDGE_DIAGNOSIS_REPLAY_H
#define VLIW_JUDGE_DIAGNOSIS_REPLAY_H

#include "judge/diagnosis/lead.h"

// A value and its operands, each as its place among the replay's words.
typedef struct {
    ValueId value;
    uint32_t operands[MAX_OPERANDS - 1];
    Op op;
} Dependent;

typedef struct {
    const History *history;
    const Lead *lead;
    ARRAY(uint32_t) goals;     // the walker's next steps, or the right result
    ARRAY(uint32_t) addresses; // where its next node, its input or its result is

    // The value that is changed, then those that depend on it. Each has four words: its own, and
    // its operands' as they were.
    ARRAY(Dependent) dependents;
    ARRAY(uint32_t) words;
    uint32_t *places; // by member: its position among the dependents plus one, or 0
    uint64_t steps;   // so far
} Replay;

Replay replay_make(const History *history, const Lead *lead);
void replay_free(Replay *replay);

// Chooses the value to change, and gives its operands, immediates included.
void replay_start(Replay *replay, ValueId value, uint32_t operands[MAX_OPERANDS - 1]);
// Whether that operation on those operands, in its place, leads to a word of the reference that the
// run never had. A load reads its second operand, unless its address has changed.
bool replay_try(Replay *replay, Op op, const uint32_t operands[MAX_OPERANDS - 1]);
// The word for one operand that would bring a dependent to a goal, if there is one and the slots
// between carry only from low bits to high ones, as sums, products and xors do.
uint32_t replay_solve(Replay *replay, Op op, const uint32_t operands[MAX_OPERANDS - 1],
                      uint32_t input, size_t dependent, uint32_t goal);

#endif
