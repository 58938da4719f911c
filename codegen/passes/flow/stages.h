// The stages of flow_compile, in order.
#ifndef VLIW_CODEGEN_PASSES_FLOW_STAGES_H
#define VLIW_CODEGEN_PASSES_FLOW_STAGES_H

#include "codegen/passes/flow/cfg.h"
#include "codegen/passes/list.h"

typedef struct {
    const Flow *flow;
    const Machine *machine;
    const FlowOptions *options;
    bool is_short_of_scratch;
    bool has_spent_scratch; // lookup or unroll has spent scratch
    Cfg regions;
    ARRAY(Range) ranges; // by VariableId, wherever it is read
    uint32_t *addresses; // by VariableId
} Compilation;

// Whether a pass that spends scratch to save cycles is to run.
static inline bool can_afford(const Compilation *compilation, Pass pass) {
    return !compilation->is_short_of_scratch &&
           !pass_is_skipped(&compilation->options->passes, pass);
}

// Makes each region's graph and runs the passes that need no other region.
void optimise_regions(Compilation *compilation);
// Its first step, once it knows the variables: joins the regions around short branches.
void branches_to_selects(Compilation *compilation);
// Puts a copy that does several passes at once before each loop that would gain by one.
void unroll_loops(Compilation *compilation);
// Has the entry make the constants that loops need, into variables of their own.
void hoist_constants(Compilation *compilation);
// Drops the outputs that nothing reads any more, and gives the other variables their addresses.
bool allocate_variables(Compilation *compilation, Error *error);
// Makes each region's code.
bool schedule_regions(Compilation *compilation, Error *error);
void link_regions(const Compilation *compilation, Program *program);

// Adds adjacent variables that may hold anything, and returns the first.
VariableId add_variables(Compilation *compilation, uint32_t count);
// Heads a region's part of the dump, if there is one.
void dump_region_heading(const Compilation *compilation, CfgId id);

#endif
