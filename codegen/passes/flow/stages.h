// A program on its way through flow_compile, and the steps that follow the table of passes.
#ifndef VLIW_CODEGEN_PASSES_FLOW_STAGES_H
#define VLIW_CODEGEN_PASSES_FLOW_STAGES_H

#include "codegen/passes/flow/cfg.h"
#include "codegen/passes/list.h"
#include "codegen/passes/sums.h"

struct Compilation {
    const Flow *flow;
    const Machine *machine;
    const FlowOptions *options;
    PassSet running, done;
    Cfg regions;
    ARRAY(Range) ranges;    // by VariableId, wherever it is read
    ARRAY(VariableKin) kin; // by VariableId
    uint32_t *addresses;    // by VariableId
    MemoryRange sink;       // as in RegionFacts
    bool has_sought_sink;
};

static inline bool pass_runs(const Compilation *compilation, Pass pass) {
    return compilation->running >> pass & 1;
}

// Heads a region's part of the dump, if there is one.
void dump_region_heading(const Compilation *compilation, CfgId id);

// Adds adjacent variables that may hold anything, and returns the first.
VariableId add_variables(Compilation *compilation, uint32_t count);
// The same, for a value like the node's, whose range they are known to have.
VariableId add_variables_like(Compilation *compilation, const DagNode *node);
// Takes back the last that were added, which no region may use.
void drop_variables_from(Compilation *compilation, VariableId first);
RegionFacts region_facts(const Compilation *compilation, bool is_entry, bool is_last);

// Adds an empty region, to be laid out after `beside` and those already added there. That must not
// be the entry. Regions may move in memory, but keep their numbers until they are settled.
CfgId add_region(Compilation *compilation, CfgId beside);
// `taken` counts only if the graph has a jump.
void set_region(Compilation *compilation, CfgId id, Dag dag, CfgId taken, CfgId next);
// Decides the branches that are known, drops the regions and outputs that are no longer needed, and
// lays out and numbers the rest. The driver does it after each pass.
void settle_regions(Compilation *compilation);
// Settles the regions, and joins those that always run together. If `converts`, and the branches
// pass is to run, it also joins those around a branch where that pays.
void join_regions(Compilation *compilation, bool converts);
// Beyond this many, a region's list of what it holds is cut short.
static inline size_t most_held(const Compilation *compilation) {
    enum { MAX_SPILLED_WORDS = 8192 };
    return (size_t)compilation->machine->scratch_words + MAX_SPILLED_WORDS;
}
// Also sets each region's `outputs` and `held`.
void drop_unread_outputs(Compilation *compilation);

// Whether the program could be scheduled in scratch as it now stands.
bool program_fits(Compilation *compilation);

// After the passes, in order.
bool allocate_variables(Compilation *compilation, Error *error);
bool schedule_regions(Compilation *compilation, Error *error);
void report_loops(const Compilation *compilation);
void link_regions(const Compilation *compilation, Program *program);

#endif
