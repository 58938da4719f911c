// Where a recorded run's cycles go. Every figure covers the recorded cycles only, unless
// analysis_cover_run has widened it.
#ifndef VLIW_SIM_ANALYSIS_ANALYSIS_H
#define VLIW_SIM_ANALYSIS_ANALYSIS_H

#include "isa/cost.h"
#include "sim/analysis/profile.h"

enum { MAX_IDLE_STRETCHES = 3 };

typedef struct {
    uint32_t first_cycle, last_cycle;
    double lost; // the unused part of the watched resource, in cycles
} IdleStretch;

// The slots that share a purpose in their origins.
typedef struct {
    StringId purpose;
    double cycles; // each cycle is shared among its slots, so the stages add up to the run
    uint64_t slots;
    uint32_t first_cycle, last_cycle;
} Stage;

typedef struct {
    Profile profile;
    SlotCounts work;
    uint32_t op_counts[OP_COUNT];
    uint64_t bounds[BOUND_COUNT];
    Bound binding;
    uint64_t floor; // the binding bound, if alu may take its share of plain vector operations
    uint64_t stall_cycles;
    ARRAY(EventId) critical_path; // first to last

    // A scratch word is live from the cycle after its write to its last read.
    uint32_t *live_words; // by cycle
    uint32_t peak_live_words, peak_cycle;

    Bound watched; // the resource whose idleness is measured: the binding one, if it is a resource
    IdleStretch idle[MAX_IDLE_STRETCHES]; // the most cycles lost first
    uint32_t idle_count;

    ARRAY(Stage) stages;  // in order of first use; none unless some slot has a purpose
    char bottleneck[200]; // a sentence or two
} Analysis;

void analysis_make(Analysis *analysis, const Recording *recording);
// If the recording holds only a part of the trial's run, makes the profile, the work, the bounds,
// the stages and the bottleneck those of the whole. The critical path stays that of the
// part, and so is still a bound.
void analysis_cover_run(Analysis *analysis, const Recording *recording, const Trial *trial);
void analysis_free(Analysis *analysis);
// Only the work, for a caller that wants no more than the bounds.
SlotCounts analysis_work(const Recording *recording);

#endif
