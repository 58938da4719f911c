// If-conversion. The regions between a branch and the place where its paths meet again all run,
// under guards (guard.h), and selects choose their results.
#ifndef VLIW_CODEGEN_PASSES_FLOW_FORK_H
#define VLIW_CODEGEN_PASSES_FLOW_FORK_H

#include "codegen/passes/flow/guard.h"

enum { MAX_SIDES = 2 * MAX_PATH_BRANCHES, MAX_EDGES = 2 * (MAX_SIDES + 1) };

// The regions between a branch and its meeting place, in an order in which they can run.
typedef struct {
    CfgId sides[MAX_SIDES];
    unsigned side_count;
    CfgId meeting;
    unsigned edges_to_meeting;
} Fork;

// Finds the fork after a region, and whether it is better run whole. `entries` is as
// cfg_count_entries() gives it.
bool fork_find(const Cfg *regions, CfgId head, const uint32_t *entries, bool memory_exists,
               Fork *fork);
// Adds its sides to a graph that has got as far as the head's test.
void fork_stitch(GuardedStitcher *guarded, const CodeRegion *head, DagId test, const Fork *fork);

#endif
