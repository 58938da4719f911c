// Scheduling a part of a program. The compiler takes whole programs, since it gives scratch new
// addresses; a part may read what came before it, and leave words for what follows.
#ifndef VLIW_API_PYTHON_FIRST_FIT_H
#define VLIW_API_PYTHON_FIRST_FIT_H

#include "isa/program.h"

// Puts each slot, in order, into the earliest bundle that has room and keeps its meaning. From any
// scratch and memory the result leaves both as the original does. The original has at most one slot
// in a bundle, and no jump. Debug slots are dropped.
bool first_fit(Program *program, const Machine *machine, Error *error);

#endif
