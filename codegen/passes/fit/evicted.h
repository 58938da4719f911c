// Variables that give up their scratch. Each region that reads one gets its value anew.
#ifndef VLIW_CODEGEN_PASSES_FIT_EVICTED_H
#define VLIW_CODEGEN_PASSES_FIT_EVICTED_H

#include "codegen/passes/flow/stages.h"

// A word, or a vector that is always written whole.
typedef struct {
    VariableId first;
    uint32_t width;
    // It is worked out again, as this node of the graph of this region is; or else, if that is 0,
    // it waits at the address.
    DagId recipe;
    CfgId writer;
    uint32_t address;
} Evictee;

// `by_variable` is null for one that stays.
void rewrite_without_evicted(Compilation *compilation, Evictee *const *by_variable);

#endif
