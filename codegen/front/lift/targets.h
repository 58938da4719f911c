// Where each jump_indirect may land. The values that each word of scratch may hold are followed
// through the program, so this lists the targets of a table that is indexed by a mask, a remainder,
// a shift or comparisons, and of a return to one of several callers.
#ifndef VLIW_CODEGEN_FRONT_LIFT_TARGETS_H
#define VLIW_CODEGEN_FRONT_LIFT_TARGETS_H

#include "codegen/front/lift/value_set.h"
#include "isa/program.h"

typedef struct {
    ValueSets sets;
    const ValueSet **of_slot; // null for a program with no jump_indirect
} JumpTargets;

bool program_jumps_indirectly(const Program *program);

// Every jump_indirect that can be reached gets its set. Free the targets even after a failure.
bool jump_targets_find(JumpTargets *targets, const Program *program, const Machine *machine,
                       Error *error);
void jump_targets_free(JumpTargets *targets);

#endif
