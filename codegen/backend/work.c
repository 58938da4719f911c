#include "codegen/backend/work.h"

#include <math.h>

Demand demand_of(const Ir *ir) {
    Demand work = {0};
    ARRAY_EACH (const IrOp, op, ir->ops) {
        Unit unit = op_unit(ir, op);
        work.units[unit] += unit == UNIT_LANES || unit == UNIT_ALU ? lane_count(op->lanes) : 1;
    }
    return work;
}

double work_cycles(double work, uint32_t per_cycle) {
    if (work <= 0)
        return 0;
    return per_cycle ? work / per_cycle : INFINITY;
}

WorkBound demand_cycles(const Demand *work, const Machine *machine) {
    const double *units = work->units;
    const uint32_t *slots = machine->slots;
    WorkBound bound = {
        .arithmetic = work_cycles(units[UNIT_ALU] + units[UNIT_LANES] + VLEN * units[UNIT_VALU],
                                  machine_lanes(machine)),
        .constants = work_cycles(units[UNIT_LOAD] + units[UNIT_FLOW] + units[UNIT_CONSTANT],
                                 slots[ENGINE_LOAD] + slots[ENGINE_FLOW])};
    bound.most = MAX(bound.arithmetic, bound.constants);
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++) {
        bound.engines[engine] = work_cycles(units[engine], slots[engine]);
        bound.most = MAX(bound.most, bound.engines[engine]);
    }
    bound.cycles = (uint32_t)MIN(ceil(bound.most), UINT32_MAX);
    return bound;
}

WorkBound work_bound(const Ir *ir, const Machine *machine) {
    Demand work = demand_of(ir);
    return demand_cycles(&work, machine);
}
