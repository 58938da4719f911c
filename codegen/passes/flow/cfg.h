// The control-flow graph: straight-line regions, in the order in which they will be laid out.
// The first is the entry, and nothing jumps to it. One that branches falls through to the next.
#ifndef VLIW_CODEGEN_PASSES_FLOW_CFG_H
#define VLIW_CODEGEN_PASSES_FLOW_CFG_H

#include "codegen/passes/flow/flow.h"
#include "codegen/passes/import.h"

typedef uint32_t CfgId;
#define PROGRAM_END IR_NONE

typedef ARRAY(VariableId) VariableList;

typedef struct {
    ARRAY(OpId) ops;                   // without its jump
    ARRAY(ShortBranch) short_branches; // among them, in order
    bool branches;                     // to `taken`, if the condition is not zero
    bool is_inverted;                  // or if it is
    Word condition;
    CfgId taken, next;
    Origin jump_origin;
    uint32_t loop_depth;
    // Filled as it is compiled.
    Dag dag;
    bool is_unreachable;  // as became clear once its predecessors' conditions were known
    VariableList outputs; // that it writes and another may read, rising
    VariableList held;    // that it must keep or may change
    Program code;         // its purposes are the flow's strings
} CodeRegion;

typedef ARRAY(CodeRegion) Cfg;

// Cuts the IR at its jumps and labels, drops what cannot be reached, skips jumps to jumps, and
// joins regions that always run together.
Cfg cfg_find(const Flow *flow);
// Keeps the listed regions, in that order, inverting or adding jumps as needed.
void cfg_arrange(Cfg *regions, const CfgId *order, size_t count);
// By region: the ways into it, counting the start of the program. Release with memory_free().
uint32_t *cfg_count_entries(const Cfg *regions);
// Joins to a region those that always follow it and only it. They are left with no entries.
void cfg_absorb_successors(Cfg *regions, CodeRegion *region, uint32_t *entries);
void cfg_keep_entered(Cfg *regions, const uint32_t *entries);
void cfg_mark_unreachable(Cfg *regions);
void cfg_free(Cfg *regions);

// Appends another region's operations, short branches and outputs.
void region_take_work(CodeRegion *region, const CodeRegion *other);
// Removes the branch if the region's graph shows which way it goes.
void region_decide_branch(CodeRegion *region);
// Returns how many; the program's end is not one.
unsigned region_successors(const CodeRegion *region, CfgId successors[2]);

#endif
