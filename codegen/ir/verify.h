// What every pass may assume of a graph or an IR, and must leave true. Builds with a sanitizer or
// with debugging check it after each pass.
#ifndef VLIW_CODEGEN_IR_VERIFY_H
#define VLIW_CODEGEN_IR_VERIFY_H

#include "codegen/ir/dag.h"

// The error names the first node or operation at fault.
bool dag_verify(const Dag *dag, Error *error);
bool ir_verify(const Ir *ir, Error *error);

// In those builds, these print the fault with the name of the pass, and abort. In others they do
// nothing.
void dag_assert_valid(const Dag *dag, const char *after);
void ir_assert_valid(const Ir *ir, const char *after);

#endif
