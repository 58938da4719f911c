// A builder's program without its scheduler: one slot to a bundle, in the order in which it made
// them.
#ifndef VLIW_JUDGE_DIAGNOSIS_SEQUENCE_H
#define VLIW_JUDGE_DIAGNOSIS_SEQUENCE_H

#include "judge/diagnosis/history.h"

typedef struct {
    uint32_t block, rank; // the first pc of its straight piece of code, and its turn there
    uint32_t slot, pc;    // in the scheduled program
    uint32_t place;       // among the turns, as they were scheduled
} Turn;

typedef struct {
    Program program;
    ARRAY(Turn) turns;   // by its slots
    uint32_t *positions; // by the scheduled program's slots
} SlotSequence;

// False if the order is not known. Free it either way.
bool sequence_make(SlotSequence *self, const History *history);
void sequence_free(SlotSequence *self);
// The cycle in which an event of the scheduled program comes in this one.
uint64_t sequence_cycle(const SlotSequence *self, const History *history, EventId id);

#endif
