// Turns a schedule and its allocation into bundles.
#ifndef VLIW_CODEGEN_BACKEND_EMIT_H
#define VLIW_CODEGEN_BACKEND_EMIT_H

#include "codegen/backend/allocate.h"
#include "codegen/backend/check.h"

// Appends a bundle for each cycle, and a claim for each of their slots. A jump table's cycles have
// one for each case, at its pc, with empty bundles between. Fails if two want the same pc.
bool emit(Program *program, Claims *claims, const Graph *graph, const Schedule *schedule,
          const Allocation *allocation, Error *error);

#endif
