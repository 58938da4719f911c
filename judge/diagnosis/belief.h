// Which of two repairs to believe, when the experiments cannot tell them apart.
#ifndef VLIW_JUDGE_DIAGNOSIS_BELIEF_H
#define VLIW_JUDGE_DIAGNOSIS_BELIEF_H

#include "judge/diagnosis/experiment.h"

// The earlier is believed: it has fewer ways to help by chance, or more is odd about the run
// without it.
typedef enum {
    BELIEF_ORDER,
    BELIEF_SWAP,
    BELIEF_REVERSED_TEST,      // a swap that makes it `constant < variable`, which few people write
    BELIEF_UNREAD_OPERAND,     // the slot should read a word that nothing does
    BELIEF_SECOND_DESTINATION, // a line that is a copy of the one before may keep its destination
    BELIEF_DESTINATION,
    BELIEF_OVERWRITE,    // an order that is the builder's own, and not its scheduler's
    BELIEF_OWN_CONSTANT, // where it is made, by a line of its own
    BELIEF_BROADCAST,
    BELIEF_CONSTANT, // where it is used
    BELIEF_HELPERS_CONSTANT,
    BELIEF_OPERATION,
    BELIEF_OPERAND,
    FIRST_WEAK_BELIEF, // from here on, a likelier repair usually does the same
    BELIEF_SWAP_OF_RESULT = FIRST_WEAK_BELIEF, // with an operand
    BELIEF_DERIVED_CONSTANT,                   // which some other slot works out
    BELIEF_MERGE,                              // one address for slots that had several
    BELIEF_UNMARKED_ORDER,                     // where the value that is wanted has another reader
    BELIEF_REMOVAL,
    BELIEF_RESULT_OF_CONSTANTS,
    BELIEF_RESULT_WITH_CONSTANT,
    BELIEF_RESULT,
    BELIEF_PART_OF_LINE, // any change to only those of a line's slots that are in one round
} Belief;

// For the repair that was tried last.
Belief belief_in(Experiments *experiments, const Repair *repair);
// The best that any repair of a kind can have.
Belief belief_at_most(RepairKind kind);
// A value that nothing reads, or a read in the cycle of the write, is seldom there by chance.
bool has_marks_of_order(const History *history, const Repair *repair);

#endif
