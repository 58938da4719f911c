// Seeded random IR and machines, and what an IR computes when it is run one operation at a time.
#ifndef VLIW_TESTS_CODEGEN_BACKEND_RANDOM_IR_H
#define VLIW_TESTS_CODEGEN_BACKEND_RANDOM_IR_H

#include "codegen/ir/ir.h"
#include "support/random.h"

enum { RANDOM_MEMORY_WORDS = 64 };

// It never faults, and has overlapping windows, rewritten words, dead lanes and computed addresses.
void random_ir(Ir *ir, Random *random, unsigned steps);
Machine random_machine(Random *random);
void random_memory(uint32_t memory[RANDOM_MEMORY_WORDS], Random *random);

void ir_evaluate(const Ir *ir, uint32_t *memory);
// Runs a program on the simulator, and fails the test if it faults.
void simulate(const Program *program, const Machine *machine, uint32_t *memory, uint32_t words);

#endif
