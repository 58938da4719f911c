// Loops, as the layout shows them: a loop runs from its head to the last region that jumps back.
#ifndef VLIW_CODEGEN_PASSES_FLOW_LOOPS_H
#define VLIW_CODEGEN_PASSES_FLOW_LOOPS_H

#include "codegen/passes/flow/cfg.h"

// With no profile to go by, a loop is taken to go round this often.
enum { ASSUMED_TRIPS = 8 };

typedef struct {
    CfgId head, last;
} CfgLoop;
typedef ARRAY(CfgLoop) CfgLoops;

// The loops that hold no other, in order.
CfgLoops innermost_loops(const Cfg *regions);
// By region: the last that jumps back to it, or 0. Release with memory_free().
CfgId *find_loop_ends(const Cfg *regions);
void set_loop_depths(Cfg *regions);
// Moves the regions that can only leave an innermost loop from its middle to just after it.
void keep_loops_together(Cfg *regions);

// The first and the last region in the layout that lead to one.
typedef struct {
    CfgId first, last;
} CfgSources;
// By region. Release with memory_free().
CfgSources *find_sources(const Cfg *regions);

// How often a region is taken to run.
double region_weight(const CodeRegion *region);

#endif
