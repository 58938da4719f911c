// How a program's constants and broadcasts are made: the last step on its graph, and the first on
// its IR. Both are for a region that starts the program, and so finds scratch all zeros.
#ifndef VLIW_CODEGEN_PASSES_CONSTANTS_BROADCASTS_H
#define VLIW_CODEGEN_PASSES_CONSTANTS_BROADCASTS_H

#include "codegen/backend/opening.h"
#include "codegen/ir/dag.h"

// Needs the hints. Leaves a graph that is only for lowering, and that must be laid out tightly.
void make_broadcasts(Dag *dag);
// How many of them a plan may have made by selects or through memory.
uint32_t count_movable_broadcasts(const Dag *dag);

// In start.c. What is known once the first cycles of that IR are over: they load the header, which
// is the first VLEN words of memory, and make ones from `0 == 0`. If the plan says so, a search
// fills them with further constants.
KnownScratch start_program(Ir *ir, const RegionFacts *facts);
// Does that, and then derives all but the plan's immediates from one another.
void settle_constants(Ir *ir, const RegionFacts *facts);

#endif
