// The tree walk on symbols.
#ifndef VLIW_JUDGE_PROOF_WALK_H
#define VLIW_JUDGE_PROOF_WALK_H

#include "isa/shape.h"
#include "judge/proof/symbolic.h"

// Fills memory with a start image whose nodes and values are inputs of 30 bits, or of 32.
void symbolic_walk_start(Symbolic *symbolic, RunPath *path, Shape shape, bool wide);
// Turns it into the final one.
void symbolic_walk(Symbolic *symbolic, RunPath *path, Shape shape);

#endif
