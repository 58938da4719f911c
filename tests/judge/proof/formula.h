// Small programs, written as formulas in reverse Polish notation.
#ifndef VLIW_TESTS_JUDGE_PROOF_FORMULA_H
#define VLIW_TESTS_JUDGE_PROOF_FORMULA_H

#include "isa/program.h"

enum { FORMULA_MEMORY_WORDS = 96 };

// The program leaves the formula's value in the last word of memory. The tokens are
//   a to z       the words of memory from 0 to 25
//   numbers, and the alu's operations
//   c x y ?      a select
//   at @         a load
//   at x !       a store, which leaves nothing
//   x =A         gives a value a capital letter as its name, and leaves nothing
void formula_compile(Program *program, const char *formula);

#endif
