// Scratch allocation after scheduling. It guarantees that no word is overwritten while its value is
// still to be read, and that pinned blocks lie where they must.
#ifndef VLIW_CODEGEN_BACKEND_ALLOCATE_H
#define VLIW_CODEGEN_BACKEND_ALLOCATE_H

#include "codegen/backend/schedule.h"

typedef struct {
    uint32_t *addresses; // by block
    uint32_t zero;       // a word that is zero for every constant on flow to add to
    uint32_t peak_live;  // the most words that are needed at once, known even after a failure
} Allocation;

// False if it finds no way to fit the machine's scratch. Free the allocation either way.
bool allocate(Allocation *allocation, const Graph *graph, const Schedule *schedule,
              uint32_t scratch_words);
void allocation_free(Allocation *allocation);

static inline uint32_t allocation_address(const Allocation *allocation, const Ir *ir, Word word) {
    return allocation->addresses[ir->block_of.items[word]] + word - ir_block_of(ir, word)->first;
}

#endif
