// The planner, for every front end. The cost model gives each candidate plan a bound, but knows
// little of scratch and latency. So the candidates are scheduled briefly, the most promising first,
// until none is left that could beat the best. Each new best brings in its neighbours, and so does
// one that promised more than it gave. The front end says which candidates there are, and how to
// build one.
#ifndef VLIW_CODEGEN_PASSES_PLANNER_H
#define VLIW_CODEGEN_PASSES_PLANNER_H

#include "codegen/backend/backend.h"
#include "codegen/passes/plan.h"

// Of the bound: how much a search can win back. Any more is lost to scratch or latency.
#define CLOSABLE 0.03

typedef struct {
    Plan plan;
    double bound;       // on its cycles, from its work
    double estimate;    // the lowest is tried first
    bool is_favoured;   // it wins unless it loses by more than the noise in a brief schedule
    bool is_settled;    // it has been tried, or need not be
    uint32_t draft;     // for the front end to know it by
    uint32_t schedules; // that trying it took
    double cycles;      // that the real search is expected to reach
} PlanTrial;
typedef ARRAY(PlanTrial) PlanTrials;

typedef struct {
    void *context;
    // Returns the trial's cycles after that search, or infinity and the reason if it does not fit.
    // It may make the choices that are still open, and correct the bound. Threads call it at once.
    double (*measure)(void *context, PlanTrial *trial, const SearchOptions *search, Error *error);
    // Adds the plans near one that has been tried, if they are worth a trial too.
    void (*add_neighbours)(void *context, PlanTrial trial, bool has_won, PlanTrials *trials);
    uint32_t most_schedules; // unless nothing has fitted yet
    // Of a brief search; 0 for the back end's least, by which alone the plans are then judged.
    uint64_t brief_effort;
    double operations;  // in the whole program
    double share_tried; // of those, in a trial
} PlanSpace;

// Leaves only the trials that fitted, the best first, and fails if there are none. A longer
// `search` suits a bolder plan. The result never depends on its threads.
bool planner_rank(PlanTrials *trials, const PlanSpace *space, const SearchOptions *search,
                  Error *error);

#endif
