// A kernel source on symbols. It follows language/interpret.c, which defines what a source means.
// Its variables are the cells after memory.
#ifndef VLIW_JUDGE_PROOF_SOURCE_H
#define VLIW_JUDGE_PROOF_SOURCE_H

#include "judge/proof/symbolic.h"
#include "language/module.h"

// Both give up if an index may be out of range or a divisor zero, and leave in `place` how far they
// came. They take assertions on trust: an input that fails one has no right answer.

// The initial values and `setup`, with a new input for each random number.
RunPath *symbolic_setup(Symbolic *symbolic, const Module *module, Place *place);
// Returns `path` as `main` leaves it.
RunPath *symbolic_main(Symbolic *symbolic, const Module *module, RunPath *path, Place *place);

// A start that covers all that the setup can make, and more, without following it: each array that
// it names holds any words.
RunPath *symbolic_loose_setup(Symbolic *symbolic, const Module *module, Place *place);

#endif
