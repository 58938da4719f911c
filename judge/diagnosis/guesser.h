// What guess.c and hunch.c share.
#ifndef VLIW_JUDGE_DIAGNOSIS_GUESSER_H
#define VLIW_JUDGE_DIAGNOSIS_GUESSER_H

#include "judge/diagnosis/repair.h"
#include "judge/diagnosis/replay.h"

// How readily a guess is believed, before the order of the kinds.
typedef enum { LIKELY, PLAUSIBLE, FAR_FETCHED, FITTED } Doubt;

typedef struct {
    Repair repair;
    uint32_t doubt; // a Doubt, or several added up
    uint32_t number;
} RankedRepair;

typedef struct {
    const History *history;
    const Recording *recording;
    const Lead *lead;
    Replay replay;
    ARRAY(RankedRepair) guesses;

    // The suspect at hand.
    size_t rank;
    ValueId value;
    const Event *event;
    Inputs inputs;
    uint32_t operands[MAX_OPERANDS - 1];
    ValueId *scratch; // by address: what it held at the suspect's cycle, or NO_VALUE
    ValueId scratch_until;
} Guesser;

static inline const Value *value_at(const Guesser *self, ValueId value) {
    return &self->recording->values.items[value];
}

static inline const Slot *slot_of(const Guesser *self, const Repair *repair) {
    return &self->recording->program->slots.items[repair->slot];
}

void guess_keep(Guesser *self, Repair repair, uint32_t doubt);

// A slot that wrote over something may have missed its own word by a little, or be too wide.
void hunch_near_destinations(Guesser *self, ValueId written);
// A word may be stale because a scalar slot stands where a vector one should. That slot is the
// latest to have written just below it.
void hunch_widening(Guesser *self, bool in_memory, uint32_t address, ValueId stale);
// A store that buries one that nothing has loaded may have the wrong pointer. Two words are then
// wrong, which no replay of one lane shows.
void hunch_other_pointers(Guesser *self);

#endif
