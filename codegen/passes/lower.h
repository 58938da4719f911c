// From a graph back to the IR.
#ifndef VLIW_CODEGEN_PASSES_LOWER_H
#define VLIW_CODEGEN_PASSES_LOWER_H

#include "codegen/ir/dag.h"

// The variables that a region must keep. Those of a vector input or output must be adjacent.
typedef struct {
    const uint32_t *addresses; // by VariableId
    const VariableId *held;    // by rising address
    size_t held_count;
} Pins;

// Fills an IR that has only its strings and `scratch_is_dirty`. A conditional jump comes last, with
// 0 for its target.
void dag_lower(const Dag *dag, const Pins *pins, Ir *ir);

#endif
