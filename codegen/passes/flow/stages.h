// A program on its way through flow_compile, and the steps that follow the table of passes.
#ifndef VLIW_CODEGEN_PASSES_FLOW_STAGES_H
#define VLIW_CODEGEN_PASSES_FLOW_STAGES_H

#include "codegen/passes/flow/cfg.h"
#include "codegen/passes/list.h"

struct Compilation {
    const Flow *flow;
    const Machine *machine;
    const FlowOptions *options;
    PassSet running;
    Spending most_spending;
    Cfg regions;
    ARRAY(Range) ranges; // by VariableId, wherever it is read
    uint32_t *addresses; // by VariableId
};

static inline bool pass_runs(const Compilation *compilation, Pass pass) {
    return compilation->running >> pass & 1;
}

// A step of the input pass: joins the regions around short branches.
void branches_to_selects(Compilation *compilation);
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
