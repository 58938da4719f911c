// The direct interpreter, which defines what a source means. It shares nothing with the compiler
// but the parser and the arithmetic of isa/ops.h. Any number of threads may run one module.
#ifndef VLIW_LANGUAGE_INTERPRET_H
#define VLIW_LANGUAGE_INTERPRET_H

#include "language/escape.h"

// Statements and operators, in one run.
enum { MAX_INTERPRETED_STEPS = 200000000 / SOURCE_WORK_DIVISOR };

// Both fail, with the place, on an index out of range, a zero divisor, a false assertion or too
// many steps. The first fills all of memory from the arrays' initial values and `setup`.
bool interpret_setup(const Module *module, uint64_t seed, uint32_t *memory, Error *error);
bool interpret_main(const Module *module, uint32_t *memory, Error *error);

// The value of a const expression outside any function.
uint32_t interpret_constant(Escape *escape, const Expr *expr);

#endif
