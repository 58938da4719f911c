// Runs the whole program with a repair, and sees how far each walker gets.
#ifndef VLIW_JUDGE_DIAGNOSIS_EXPERIMENT_H
#define VLIW_JUDGE_DIAGNOSIS_EXPERIMENT_H

#include "judge/diagnosis/lead.h"

enum { OTHER_INPUTS = 4 };

typedef struct {
    const History *history;
    Program program; // the recording's, with slots of its own
    Machine machine; // with room for a widened slot, and scratch for a new constant
    Run run;
    uint64_t steps; // of all runs so far, in slots and bundles

    // The reference's values, by a hash of the word: one more than a place in the walks, or 0.
    uint32_t *places;
    size_t place_count;
    uint32_t *before, *after; // by walker: its right steps without the repair, and with it

    uint32_t *others[OTHER_INPUTS][2]; // start and end images, once they are needed
    ARRAY(uint32_t) changed;           // slots
    bool *is_changed;                  // by slot
} Experiments;

// The diagnosis must have a reference.
Experiments experiments_make(const History *history);
void experiments_free(Experiments *self);

// How many slots are within the repair's scope.
uint32_t experiments_count_slots(Experiments *self, const Repair *repair);
Benefit experiments_try(Experiments *self, const Repair *repair, const Lead *lead);

#endif
