// A test such as `i < i + 5` fails only if the sum wraps. It cannot, if `i` counts a loop whose own
// test, or the end of an array, keeps it small enough.
#ifndef VLIW_CODEGEN_PASSES_LOOPS_WRAPS_H
#define VLIW_CODEGEN_PASSES_LOOPS_WRAPS_H

#include "codegen/passes/loops/counter.h"

// Whether `high` is `low` plus a constant, and `low` is no constant itself.
bool find_gap(const Dag *dag, DagId low, DagId high, uint32_t *gap);
// Whether the value plus the gap is certain not to wrap.
bool has_room_for(const Dag *dag, DagId value, uint32_t gap);

// Removes the branches that the loop's counter decides, of the regions that are marked. The regions
// have to be settled afterwards.
void drop_wrap_tests(Compilation *compilation, CfgLoop loop, const bool *is_wrap_test);

#endif
