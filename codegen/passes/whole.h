// The last steps for a graph that is a whole program, and so finds scratch all zeros: the same that
// the tree-walk generator's takes. A plan asks for them with `constant_search`.
#ifndef VLIW_CODEGEN_PASSES_WHOLE_H
#define VLIW_CODEGEN_PASSES_WHOLE_H

#include "codegen/ir/dag.h"

// Whether the plan asks for them, and the graph neither reads nor leaves a variable.
bool is_lowered_whole(const Dag *dag);
// In place of dag_lower, and of constants_derive too if it `derives_constants`. Needs the hints.
void lower_whole(const Dag *dag, bool derives_constants, Ir *ir);

#endif
