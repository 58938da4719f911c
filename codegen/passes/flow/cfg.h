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
    VariableId variable;
    uint32_t value;
} VariableConstant;

// Of a region that is a whole loop.
typedef struct {
    ARRAY(VariableConstant) on_entry; // as find_entry_constants() last saw them
    bool has_one_way_in;              // likewise
    uint32_t iterations;              // of the source's loop, each time round; 0 stands for 1
    uint32_t lanes;                   // if they hold iterations of a loop around it; or 0
    uint32_t likely_iterations;       // of the source's loop, by the shapes of its arrays; or 0
    double recurrence;    // the cycles that its longest takes each time round, if it is pipelined
    bool starts_short;    // as in LoopEntry
    bool has_tested_gaps; // so no store meets a later access (loops/gaps.h)
    bool is_widened, is_pipelined, is_rotated, is_scan;
    bool is_fallback; // runs only where a faster copy cannot
} LoopNotes;

typedef struct {
    // Until it has its graph.
    ARRAY(OpId) ops; // without its jump
    Word condition;

    Dag dag;
    bool branches;    // to `taken`, if its jump's test is not zero
    bool is_inverted; // or if it is; only until its graph is brought into line
    bool keeps_test;  // so it is not inverted, even to spare a jump
    CfgId taken, next;
    Origin jump_origin;
    uint32_t loop_depth;
    LoopNotes loop;
    CfgId laid_out_after; // of one that has been added since the layout was last settled, or 0
    VariableList outputs; // that it writes and another may read, rising
    VariableList held;    // that it must keep or may change
    Program code;         // its purposes are the flow's strings
} CodeRegion;

typedef ARRAY(CodeRegion) Cfg;

static inline bool region_is_usual(const CodeRegion *region) {
    return !region->loop.is_fallback || region->loop.is_scan;
}

// Cuts the IR at its jumps and labels, drops what cannot be reached, skips jumps to jumps, and
// joins regions that always run together.
Cfg cfg_find(const Flow *flow);
// Keeps the listed regions, in that order, inverting or adding jumps as needed.
void cfg_arrange(Cfg *regions, const CfgId *order, size_t count);
// By region: the ways into it, counting the start of the program. Release with memory_free().
uint32_t *cfg_count_entries(const Cfg *regions);
// Sends each jump to an empty region on to where that leads.
void cfg_thread_jumps(Cfg *regions);
// Of regions that have their graphs and no code yet. The copy has to be settled.
Cfg cfg_copy(const Cfg *regions);
void cfg_free(Cfg *regions);

// The graph's jump, or 0.
DagId dag_jump(const Dag *dag);
// Removes the branch if the region's graph shows which way it goes.
void region_decide_branch(CodeRegion *region);
void region_invert_branch(CodeRegion *region);
// Returns how many; the program's end is not one.
unsigned region_successors(const CodeRegion *region, CfgId successors[2]);

#endif
