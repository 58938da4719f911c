// The xor pass, for another pass that can give it more places to leave a constant.
#ifndef VLIW_CODEGEN_PASSES_XOR_H
#define VLIW_CODEGEN_PASSES_XOR_H

#include "codegen/ir/dag.h"

// `is_free`, which may be null, marks the values that can be xored with a constant for nothing,
// and the outputs that may have it xored back in, which costs what leaving it out has saved.
// Returns whether the graph has changed.
bool defer_xor_constants_to(Dag *dag, const bool *is_free);

#endif
