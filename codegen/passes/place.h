// Where a graph's values lie relative to each other. The scalars of a pack are made in its lanes,
// and the vectors that a pack straddles are put side by side, wherever that is possible; what
// remains is copied.
#ifndef VLIW_CODEGEN_PASSES_PLACE_H
#define VLIW_CODEGEN_PASSES_PLACE_H

#include "codegen/ir/dag.h"

enum { MAX_BLOCK_WIDTH = 64 }; // a bit of `written` for each word

typedef struct {
    DagId root;
    uint32_t offset;
} BlockPosition;

// The nodes that share a block form a tree, whose root lies at the block's start.
typedef struct {
    DagId parent;     // 0 for a root
    uint32_t offset;  // from the parent
    uint64_t written; // of a root: the block's words that hold a value
    uint32_t width;   // of a root: the block's
    LaneMask needed;  // the lanes that anything reads
    LaneMask copied;  // of a pack: the lanes that it must fill itself
    LaneMask holds;   // of a pack: the lanes in which its scalars are made
    // Of a window that others overlap, a window being a vector load at a computed address.
    bool is_overlapped;
    LaneMask surviving; // the lanes that no later window lands on
    // Of a scalar: the last pack that has had to copy it, or 0, and to which lane.
    uint8_t copy_lane;
    DagId copier;
} NodePlace;

// By node. Inputs and their windows are left alone, as they lie in variables. The caller frees it.
NodePlace *dag_place(const Dag *dag);
// The same with only `needed` filled in.
NodePlace *dag_needed_lanes(const Dag *dag);
BlockPosition position_of(const NodePlace *places, DagId id);

BlockPosition lane_position(const NodePlace *places, DagId vector, unsigned lane);
// Makes one block of two, so that the positions coincide. False if values would collide.
bool blocks_join(NodePlace *places, BlockPosition a, BlockPosition b);

// In overlap.c: the first step of dag_place, which lets windows land on one another.
void overlap_windows(const Dag *dag, NodePlace *places);

// The window whose lane a scalar is, if that is overlapped; or 0. A pack must copy such a lane
// as soon as it has landed.
DagId overlapped_window(const Dag *dag, const NodePlace *places, DagId scalar);

#endif
