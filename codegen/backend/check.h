// Proves that bundles do what an IR says, for every input. It follows which value each scratch word
// holds, and shares no logic with the graph, the scheduler or the allocator.
#ifndef VLIW_CODEGEN_BACKEND_CHECK_H
#define VLIW_CODEGEN_BACKEND_CHECK_H

#include "codegen/ir/ir.h"

// What a slot is meant to be: an operation, or on alu one lane of it. Verified, never trusted.
typedef struct {
    OpId op;
    uint32_t lane;
} Claim;
typedef ARRAY(Claim) Claims;

// Checks the bundles from `first_pc` on, whose slots have one claim each, in order.
bool check_emitted(const Ir *ir, const Machine *machine, const Program *program, uint32_t first_pc,
                   const Claims *claims, Error *error);

#endif
