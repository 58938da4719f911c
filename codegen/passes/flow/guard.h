// Doing on every path what the program does only on some, with no fault and no change that it would
// not have made. A guard is the set of paths on which the work is wanted.
#ifndef VLIW_CODEGEN_PASSES_FLOW_GUARD_H
#define VLIW_CODEGEN_PASSES_FLOW_GUARD_H

#include "codegen/passes/flow/paths.h"
#include "codegen/passes/flow/stitch.h"

typedef struct {
    DagNode store;
    PathSet guard;
} HeldStore;

enum { REMEMBERED_ACCESSES = 32 }; // the last few are the ones that a branch goes on to use

// A stitcher whose loads, stores and divisions take effect only under `guard`.
typedef struct {
    Stitcher stitcher;
    PathBranches branches;
    PathSet guard;
    ARRAY(HeldStore) held; // back, in case the other side of a branch stores to the same word
    DagNode certain[REMEMBERED_ACCESSES]; // made on every path, so their addresses are sound
    size_t certain_count;
} GuardedStitcher;

GuardedStitcher guarded_start(Compilation *compilation, CfgId region);
// Builds the stores that are held back. Call it where the paths have joined.
void guarded_release(GuardedStitcher *self);

// Whether all of a graph can be guarded. `memory_exists` says that word 0 is known to.
bool graph_can_be_guarded(const Dag *dag, bool memory_exists);

// The words that a store goes to where it is not wanted. The program never changes them.
MemoryRange guard_sink(Compilation *compilation);

#endif
