// Words of memory that nothing needs for a stretch of a program: those that it will overwrite
// before it reads them, and those that its contract does not ask for.
#ifndef VLIW_CODEGEN_PASSES_FIT_SPARE_H
#define VLIW_CODEGEN_PASSES_FIT_SPARE_H

#include "codegen/passes/flow/stages.h"

// What one region does with one word.
typedef struct {
    bool is_touched;
    bool is_overwritten; // before all else
    bool is_spare;       // as the region starts
} WordUse;

typedef struct {
    const Cfg *regions;
    const MemoryFacts *facts;
    ARRAY(uint32_t) addresses; // rising
    WordUse *uses;             // by word, and then by region
} SpareWords;

SpareWords spare_words_find(Compilation *compilation);
void spare_words_free(SpareWords *spare);

static inline const WordUse *spare_use(const SpareWords *spare, size_t word, CfgId region) {
    return &spare->uses[word * spare->regions->count + region];
}

// Whichever way the region is left.
bool is_spare_after(const SpareWords *spare, size_t word, CfgId region);

#endif
