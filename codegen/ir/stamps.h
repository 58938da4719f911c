// A number for each memory word, at first zero, raised and read by range in logarithmic time. All
// zeros is the empty one.
#ifndef VLIW_CODEGEN_IR_STAMPS_H
#define VLIW_CODEGEN_IR_STAMPS_H

#include "codegen/ir/ir.h"

typedef struct {
    uint32_t halves[2]; // 0 for one that was never stamped
    uint32_t whole;     // on every word here
    uint32_t highest;   // on any word here
} StampTree;

typedef struct {
    ARRAY(StampTree) trees; // the root first
    uint32_t words;         // that the root covers; a power of two
} Stamps;

void stamps_raise(Stamps *stamps, MemoryRange range, uint32_t stamp);
uint32_t stamps_highest(const Stamps *stamps, MemoryRange range);
void stamps_free(Stamps *stamps);

static inline MemoryRange one_word(uint32_t address) {
    return (MemoryRange){address, address + 1};
}

#endif
