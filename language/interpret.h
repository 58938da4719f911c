// The direct interpreter, which defines what a source means. It shares nothing with the compiler
// but the parser and the arithmetic of isa/ops.h. Any number of threads may run one module.
#ifndef VLIW_LANGUAGE_INTERPRET_H
#define VLIW_LANGUAGE_INTERPRET_H

#include "language/escape.h"
#include "support/text.h"

// Statements and operators, in one run.
enum { MAX_INTERPRETED_STEPS = 200000000 / SOURCE_WORK_DIVISOR };

enum { MAX_PRINTED_BYTES = 1 << 20 };

// Both fail, with the place, on an index out of range, a zero divisor, a false assertion or too
// many steps. The first fills all of memory from the arrays' initial values and `setup`.
bool interpret_setup(const Module *module, uint64_t seed, uint32_t *memory, Error *error);
bool interpret_main(const Module *module, uint32_t *memory, Error *error);

// The same, with a line added to `printed` for each `print` that runs, up to MAX_PRINTED_BYTES.
bool interpret_main_printing(const Module *module, uint32_t *memory, Text *printed, Error *error);

// Works out consts, for the parser and the compiler. It leaves through `escape` if one fails, and
// may be used while the module is still growing.
typedef struct Interpreter Interpreter;
Interpreter *interpreter_new(const Module *module, Escape *escape);
void interpreter_free(Interpreter *self);
// Takes in the declaration of one of the module's tables.
void interpret_table(Interpreter *self, const Stmt *declaration);
// Of an expression outside any function.
uint32_t interpret_constant(Interpreter *self, const Expr *expr);
uint32_t interpret_const_call(Interpreter *self, const Function *function,
                              const uint32_t *arguments);

#endif
