// Runs the whole program with a repair, and judges how much that helps.
#ifndef VLIW_JUDGE_DIAGNOSIS_EXPERIMENT_H
#define VLIW_JUDGE_DIAGNOSIS_EXPERIMENT_H

#include "judge/diagnosis/screen.h"
#include "judge/diagnosis/sequence.h"
#include "judge/diagnosis/spread.h"

enum { OTHER_INPUTS = 4 };

typedef struct {
    const History *history;
    Spreader spreader;
    Watch all;
    Rerun rerun;
    // A scheduler would place a changed slot afresh. So where the builder's own order goes wrong in
    // just the same way, changes are tried in that.
    SlotSequence sequence;
    Rerun in_order; // all zeros if that order is not known
    bool prefers_order;
    Screen screens[2]; // for the latest lead: as scheduled, and in order
    Patch patch;
    uint32_t *before;                  // by walker: its right steps with no repair
    uint32_t *others[OTHER_INPUTS][2]; // start and end images, once they are needed
    uint64_t *tried;                   // hashes of patches, each with its lead, by their low bits
} Experiments;

// The diagnosis must have a reference.
void experiments_start(Experiments *self, const History *history);
void experiments_free(Experiments *self);

// No help comes of a repair that does not fit, or that does just what an earlier one did.
// If it `must_mend`, no more is said of one that does not than whether it helps the lead's peers.
Benefit experiments_try(Experiments *self, Repair *repair, const Lead *lead, bool must_mend);
// The same for running the slots in the order in which the builder made them.
Benefit experiments_try_builders_order(Experiments *self, const Lead *lead);
// Of all experiments so far. A unit takes a few nanoseconds.
uint64_t experiments_work(const Experiments *self);

#endif
