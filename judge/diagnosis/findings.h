// Tries the repairs that a lead suggests, and keeps those whose help is unlikely to be chance.
#ifndef VLIW_JUDGE_DIAGNOSIS_FINDINGS_H
#define VLIW_JUDGE_DIAGNOSIS_FINDINGS_H

#include "judge/diagnosis/experiment.h"

// Where two repairs do equally well, the earlier of these is believed: it has fewer ways to help by
// chance, or more is odd about the run without it.
typedef enum {
    BELIEF_ORDER,
    BELIEF_SWAP,
    BELIEF_UNREAD_OPERAND, // the slot should read a word that nothing does
    BELIEF_DESTINATION,
    BELIEF_OVERWRITE,    // an order that is the builder's own, and not its scheduler's
    BELIEF_OWN_CONSTANT, // where it is made, by a line of its own
    BELIEF_BROADCAST,
    BELIEF_CONSTANT, // where it is used
    BELIEF_HELPERS_CONSTANT,
    BELIEF_OPERATION,
    BELIEF_OPERAND,
    BELIEF_SWAP_OF_RESULT,   // with an operand
    BELIEF_DERIVED_CONSTANT, // which some other slot works out
    BELIEF_MERGE,            // one address for slots that had several
    BELIEF_UNMARKED_ORDER,   // where the value that is wanted has another reader
    BELIEF_REMOVAL,
    BELIEF_RESULT_OF_CONSTANTS,
    BELIEF_RESULT_WITH_CONSTANT,
    BELIEF_RESULT,
    BELIEF_PART_OF_LINE, // any change to only those of a line's slots that are in one round
} Belief;

typedef struct {
    Repair repair;
    Benefit benefit;
    Belief belief;
} Finding;

typedef struct {
    const History *history;
    Experiments experiments;
    ARRAY(Finding) findings; // the best first
} Inquiry;

void inquiry_start(Inquiry *self, const History *history);
void inquiry_free(Inquiry *self);
// These stop once all the experiments together have done that much work.
void inquiry_try_guesses(Inquiry *self, const Lead *lead, uint64_t max_work);
void inquiry_try_probes(Inquiry *self, const Lead *lead, uint64_t max_work);
Help inquiry_best(const Inquiry *self);
// Whether further experiments are not likely to find anything better.
bool inquiry_is_settled(const Inquiry *self);

#endif
