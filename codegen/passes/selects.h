// What a plan's `arithmetic_steps` means to the selects pass, and the step itself.
#ifndef VLIW_CODEGEN_PASSES_SELECTS_H
#define VLIW_CODEGEN_PASSES_SELECTS_H

#include "codegen/ir/dag_builder.h"

// The steps from selects to arithmetic that one group can take, each on top of the one before. With
// none, a sum of a constant and multiples of up to two bits is all selects.
enum {
    STEP_ONE_BIT_SUMS = 1, // such a sum selects on its first bit, and multiplies the other
    STEP_NO_SUMS,          // it multiplies both
    STEP_NO_LEAVES,        // any select between two broadcasts is a multiply-add
    STEP_NO_TREES,         // and so is every other select of a tree of them
    MOST_ARITHMETIC_STEPS = STEP_NO_TREES,
};

// The select's test must be 0 or 1.
DagId build_select_as_arithmetic(DagBuilder *builder, const DagNode *select);

#endif
