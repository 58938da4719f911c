// How much an IR asks of each engine, and the fewest cycles that allows.
#ifndef VLIW_CODEGEN_BACKEND_WORK_H
#define VLIW_CODEGEN_BACKEND_WORK_H

#include "codegen/backend/graph.h"

// Slots by the units that can do them; UNIT_LANES counts lanes.
typedef struct {
    double units[UNIT_COUNT];
} Demand;

Demand demand_of(const Ir *ir);

typedef struct {
    double arithmetic;            // alu and valu together
    double engines[ENGINE_COUNT]; // for the work that only that engine can do
    double constants;             // load and flow together, which share the constants
    double most;                  // of those
    uint32_t cycles;              // that, rounded up
} WorkBound;

// Infinite if there is work and no slot for it.
double work_cycles(double work, uint32_t per_cycle);

// Infinite where the machine lacks an engine that the work needs.
WorkBound demand_cycles(const Demand *work, const Machine *machine);
WorkBound work_bound(const Ir *ir, const Machine *machine);

#endif
