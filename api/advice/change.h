// One thing that the user could do, as seen in what a step of packing did to their program.
#ifndef VLIW_API_ADVICE_CHANGE_H
#define VLIW_API_ADVICE_CHANGE_H

#include "api/advice/footprint.h"
#include "api/pack/steps.h"
#include "codegen/ir/ir.h"
#include "sim/analysis/reuse.h"

enum { MAX_CHANGE_SITES = 5 };

// What the amounts of a change's sites count.
typedef enum { MEASURE_SLOTS, MEASURE_CYCLES, MEASURE_WAITS } SiteMeasure;

typedef struct {
    SiteId site;
    uint64_t amount;
} SiteShare;

typedef struct {
    PackStep step;
    const char *sentence; // null for MEASURE_WAITS, for which the Reuse has the words
    SiteMeasure measure;
    SiteShare sites[MAX_CHANGE_SITES]; // the largest first
    uint32_t site_count;

    // For MEASURE_SLOTS; otherwise zeros.
    WorkKind kind;
    uint64_t removed;     // of that kind
    double share;         // of all that there was
    double relief;        // the cycles that it kept its engine busy
    double occupied;      // the cycles that were its share of its bundles, however empty
    MemoryRange unloaded; // the words whose loads it removes, if it is about those
} AdviceChange;

// The program before a step and after it, and as the user has it if they follow the advice so far.
// An earlier step may have added work of the compiler's own, whose removal is no advice.
typedef struct {
    PackStep step;
    bool has_records; // in the plan that it was made to
    const Footprint *original, *told, *before, *after;
    const Sites *sites;
    const Machine *machine;
} StepEffect;

// The step as the removal of work, if only of none; as a better order for the same work; and as an
// end to waiting for scratch.
AdviceChange change_of_work(const StepEffect *effect);
AdviceChange change_of_order(const StepEffect *effect);
AdviceChange change_of_reuse(const StepEffect *effect, const Reuse *reuse);

#endif
