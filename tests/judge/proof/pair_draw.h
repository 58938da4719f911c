// Seeded random programs that come in many spellings.
#ifndef VLIW_TESTS_JUDGE_PROOF_PAIR_DRAW_H
#define VLIW_TESTS_JUDGE_PROOF_PAIR_DRAW_H

#include "isa/program.h"

enum { PAIR_MEMORY_WORDS = 48 };

// A machine that they fit, with two flow slots, and for some seeds a fetch model.
Machine pair_machine(uint64_t seed);

// Programs with one `meaning` do the same, in ways that `spelling` picks: a select may be a
// multiply-add or a branch, a loop may be written out, a jump table may be a chain of tests. A few
// may fault.
void pair_draw(Program *program, uint64_t meaning, uint64_t spelling);

// Changes one operation or operand of a program.
void mutate(Program *program, uint64_t seed);

#endif
