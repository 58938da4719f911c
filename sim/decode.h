// The decoder turns bundles into one straight sequence of instructions that write at once, with
// the same effect as slots that all write at the end of their cycle. Whatever can be known before
// the run is settled here, so the loop checks only memory addresses, divisors and jumps.
#ifndef VLIW_SIM_DECODE_H
#define VLIW_SIM_DECODE_H

#include "sim/run.h"

// The decoder's own instructions, which continue Op.
enum {
    DO_COPY = OP_COUNT, // lands a buffered word
    DO_VCOPY,
    DO_TRANSFER, // ends a bundle that may have jumped, halted or paused; operand 0 is its pc
    DO_REFUSE,   // stands for a bundle that always faults; operand 0 is its pc
    DO_FINISH,   // follows the last bundle
};

// load_offset has become load, and cond_jump_rel has become cond_jump. An operation that can fault
// has a spare last operand, which holds the index of its slot.
typedef struct {
    uint32_t op;
    uint32_t operands[MAX_OPERANDS];
} Instruction;
enum { OPERAND_SLOT = MAX_OPERANDS - 1 };

typedef struct {
    uint32_t instruction; // the bundle's first
    uint32_t cycle;       // how many bundles before it cost one
} Entry;

typedef struct {
    ARRAY(Instruction) instructions;
    Entry *entries;        // by pc, up to and including the end
    uint32_t buffer_words; // used above the machine's scratch
} Code;

Code code_decode(const Program *program, const Machine *machine);
void code_free(Code *code);

#endif
