// Lowers a module to one IR with jumps: calls are inlined, unroll loops unrolled, and each memory
// access is marked with the part of its array that it can reach. Every index is taken to be in
// range, which the interpreter checks. Nothing is assumed about what memory holds.
#ifndef VLIW_CODEGEN_FRONT_SOURCE_LOWER_H
#define VLIW_CODEGEN_FRONT_SOURCE_LOWER_H

#include "codegen/passes/flow/flow.h"
#include "language/module.h"

enum {
    MAX_UNROLLED_OPS = 2000000 / SOURCE_WORK_DIVISOR,   // before any is optimised away
    MAX_LOWERING_WORK = 20000000 / SOURCE_WORK_DIVISOR, // statements, operators, variables' words
};

// Fills an empty flow, which the caller frees even after a failure. Arrays that the contract does
// not ask for may end with anything in them.
bool module_lower(const Module *module, Contract contract, Flow *flow, Error *error);

// Lowers, optimises and schedules into an empty program, whose origins count the source's lines.
bool module_compile(const Module *module, Contract contract, const Machine *machine,
                    const FlowOptions *options, Program *program, Error *error);

#endif
