// The stages of flow_compile, in order.
#ifndef VLIW_CODEGEN_FLOW_STAGES_H
#define VLIW_CODEGEN_FLOW_STAGES_H

#include "codegen/flow/cfg.h"

typedef struct {
    const Flow *flow;
    const Machine *machine;
    const FlowOptions *options;
    bool is_frugal;
    Cfg regions;
    uint32_t variable_count;
    ARRAY(Range) ranges; // by Variable, wherever it is read
    uint32_t *addresses; // by Variable
} Compilation;

// Makes each region's graph and runs the passes that need no other region.
void optimise_regions(Compilation *compilation);
// Has the entry make the constants that loops need, into variables of their own.
void hoist_constants(Compilation *compilation);
// Drops the outputs that nothing reads any more, and gives the other variables their addresses.
bool allocate_variables(Compilation *compilation, Error *error);
// Makes each region's code.
bool schedule_regions(Compilation *compilation, Error *error);
void link_regions(const Compilation *compilation, Program *program);

// Heads a region's part of the dump, if there is one.
void dump_region_heading(const Compilation *compilation, CfgId id);

#endif
