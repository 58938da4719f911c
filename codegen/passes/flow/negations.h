// The last step of the speculate pass.
#ifndef VLIW_CODEGEN_PASSES_FLOW_NEGATIONS_H
#define VLIW_CODEGEN_PASSES_FLOW_NEGATIONS_H

#include "codegen/passes/flow/stages.h"

// For a region that branches.
void branch_without_negating(Compilation *compilation, CfgId id);

#endif
