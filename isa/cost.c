#include "isa/cost.h"

#include "support/memory.h"

#include <math.h>

Unit unit_of_op(Op op) {
    if (op == OP_CONST)
        return UNIT_CONSTANT;
    if (op_is_vector_binary(op) || op == OP_VBROADCAST)
        return UNIT_LANES;
    return op_table[op].engine == ENGINE_DEBUG ? UNIT_NONE : (Unit)op_table[op].engine;
}

double cycles_at_rate(double work, uint32_t per_cycle) {
    if (work <= 0)
        return 0;
    return per_cycle ? work / per_cycle : INFINITY;
}

WorkBound demand_bound(const Demand *demand, const Machine *machine) {
    const double *units = demand->units;
    const uint32_t *slots = machine->slots;
    WorkBound bound = {
        .arithmetic = cycles_at_rate(demand_lanes(demand), machine_lanes(machine)),
        .constants = cycles_at_rate(units[UNIT_LOAD] + units[UNIT_FLOW] + units[UNIT_CONSTANT],
                                    slots[ENGINE_LOAD] + slots[ENGINE_FLOW])};
    bound.most = MAX(bound.arithmetic, bound.constants);
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++) {
        bound.engines[engine] = cycles_at_rate(units[engine], slots[engine]);
        bound.most = MAX(bound.most, bound.engines[engine]);
    }
    bound.cycles = (uint32_t)MIN(ceil(bound.most), UINT32_MAX);
    return bound;
}
