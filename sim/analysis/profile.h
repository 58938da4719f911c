// What each part of a program cost in one run. A bundle answers for its own cycle and for the
// stalls and empty cycles that follow it, and shares them among its slots, so the parts add up to
// the run.
#ifndef VLIW_SIM_ANALYSIS_PROFILE_H
#define VLIW_SIM_ANALYSIS_PROFILE_H

#include "sim/analysis/recording.h"

typedef struct {
    uint64_t runs, cycles;
    uint64_t first_cycle, last_cycle; // in which it ran, counted from the profile's start
} BundleCost;

typedef struct {
    const Program *program;
    BundleCost *bundles; // by pc; only those with a slot that is not debug ever have runs
    uint64_t cycles, stall_cycles;
} Profile;

// Of the recorded cycles.
void profile_of_recording(Profile *profile, const Recording *recording);
// Of a whole run, however long, in memory that grows only with the program.
void profile_of_trial(Profile *profile, const Trial *trial);
void profile_free(Profile *profile);

// Calls `visit` for each slot that ran, in the program's order, with its share of the cycles.
typedef void SlotCostVisitor(void *context, uint32_t slot, const BundleCost *bundle, double cycles);
void profile_visit(const Profile *profile, SlotCostVisitor *visit, void *context);

typedef struct {
    uint64_t slots;
    double cycles;
    double called_cycles; // of the slots whose origins have this line as their caller
} LineCost;
typedef ARRAY(LineCost) LineCosts;

// Indexed by the lines of origins, up to the last that has a cost. Entry 0 has the slots that have
// no line. Release with ARRAY_FREE.
LineCosts profile_lines(const Profile *profile);

#endif
