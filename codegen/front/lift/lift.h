// The front end for finished programs. All of scratch becomes one block, whose words the IR writes
// as often as the program did; the passes see through that. Pauses and debug slots are dropped.
#ifndef VLIW_CODEGEN_FRONT_LIFT_LIFT_H
#define VLIW_CODEGEN_FRONT_LIFT_LIFT_H

#include "codegen/passes/flow/flow.h"

enum { MAX_LIFTED_SLOTS = 1 << 21 }; // not counting debug slots

// The machine, with its slots and scratch raised as far as the program needs and limits allow.
Machine machine_for_program(const Program *program, Machine machine);

// Both add to a flow that has no code yet, and need a machine that the program fits.

// Fails if a bundle that jumps could reach is malformed, if the targets of a jump_indirect cannot
// be listed, or if the program has too many slots.
bool lift_program(Flow *flow, const Program *program, const Machine *machine, Error *error);
// As straight-line code. False, with the flow untouched, unless it has a conditional or indirect
// jump, constants and the flow's known memory decide all of them, and it is not too long.
bool lift_unrolled(Flow *flow, const Program *program, const Machine *machine);

#endif
