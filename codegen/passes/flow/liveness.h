// Which variables matter where. Each is followed back from its readers, so the time taken is the
// sum of their lives and not regions times variables.
#ifndef VLIW_CODEGEN_PASSES_FLOW_LIVENESS_H
#define VLIW_CODEGEN_PASSES_FLOW_LIVENESS_H

#include "codegen/passes/flow/cfg.h"

// A read of the value that a region starts with, or a write.
typedef struct {
    VariableId variable;
    CfgId region;
    bool is_write;
} Mention;
typedef ARRAY(Mention) Mentions;

// Sets each region's outputs and what it holds. Except in the entry, the list of what it holds
// stops once it is longer than `most_held`. Sorts the mentions.
void find_liveness(Cfg *regions, Mentions *mentions, size_t most_held);

#endif
