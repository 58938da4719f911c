// How much an IR asks of each engine, and the fewest cycles that allows.
#ifndef VLIW_CODEGEN_BACKEND_WORK_H
#define VLIW_CODEGEN_BACKEND_WORK_H

#include "codegen/backend/graph.h"

Demand demand_of(const Ir *ir);
WorkBound work_bound(const Ir *ir, const Machine *machine);

#endif
