// Doing work early that the program may never ask for, with no fault.
#ifndef VLIW_CODEGEN_PASSES_FLOW_HARMLESS_H
#define VLIW_CODEGEN_PASSES_FLOW_HARMLESS_H

#include "codegen/passes/flow/stitch.h"

// Whether a node can neither fault nor change anything, wherever its arguments come from.
bool node_is_harmless(const Dag *dag, const DagNode *node);
// Whether build_harmless() can make it so.
bool node_can_be_harmless(const Dag *dag, const DagNode *node);
// A RiskyBuild for a load or a division that may not be wanted. It gives the same value wherever
// the node would not fault.
DagId build_harmless(Stitcher *stitcher, DagNode node);

#endif
