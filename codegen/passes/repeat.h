// Graphs for several iterations of a loop, made from the graph of one. That must end in a
// conditional jump which is taken to go round again.
#ifndef VLIW_CODEGEN_PASSES_REPEAT_H
#define VLIW_CODEGEN_PASSES_REPEAT_H

#include "codegen/ir/dag.h"

enum { MAX_REPEATS = 8 };

// Whether the loop's test can be worked out iterations ahead: it depends on no load and cannot
// fault.
bool loop_is_foreseeable(const Dag *loop);

// Does nothing, and jumps unless `iterations` more are certain. `entry`, which may be null, is the
// only code that can have run just before; the constants that it leaves are used.
Dag loop_guard(const Dag *loop, unsigned iterations, const Dag *entry);
// Does that many iterations, and jumps if as many more are certain. Otherwise it leaves in
// `is_done` whether the loop has ended.
Dag loop_repeated(const Dag *loop, unsigned iterations, VariableId is_done);
// Jumps if the loop has ended.
Dag loop_exit(const Dag *loop, VariableId is_done);

#endif
