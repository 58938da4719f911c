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

const char *bound_name(Bound bound) {
    if (bound == BOUND_ARITHMETIC)
        return "arithmetic";
    return bound == BOUND_PATH ? "critical path" : engine_names[bound];
}

static Demand demand_of_work(const SlotCounts *work) {
    Demand demand = {0};
    for (unsigned engine = 0; engine < ENGINE_COUNT; engine++)
        demand.units[engine] = (double)work->slots[engine];
    return demand;
}

uint64_t bound_demand(Bound bound, const SlotCounts *work) {
    Demand demand = demand_of_work(work);
    if (bound == BOUND_ARITHMETIC)
        return (uint64_t)demand_lanes(&demand);
    return bound == BOUND_PATH ? work->path : work->slots[bound];
}

uint32_t bound_supply(Bound bound, const Machine *machine) {
    if (bound == BOUND_ARITHMETIC)
        return machine_lanes(machine);
    return bound == BOUND_PATH ? 1 : machine->slots[bound];
}

uint64_t bound_cycles(Bound bound, const SlotCounts *work, const Machine *machine) {
    double cycles = cycles_at_rate((double)bound_demand(bound, work), bound_supply(bound, machine));
    return isinf(cycles) ? 0 : (uint64_t)ceil(cycles);
}

static bool is_near(uint64_t cycles, uint64_t other) {
    return 10 * cycles >= 9 * other && 10 * cycles <= 11 * other;
}

static bool shares_arithmetic(const SlotCounts *work, const Machine *machine) {
    uint64_t together = bound_cycles(BOUND_ARITHMETIC, work, machine);
    return is_near(bound_cycles((Bound)ENGINE_ALU, work, machine), together) &&
           is_near(bound_cycles((Bound)ENGINE_VALU, work, machine), together);
}

Bound bound_binding(const SlotCounts *work, const Machine *machine) {
    Bound binding = BOUND_ARITHMETIC;
    Bound first = shares_arithmetic(work, machine) ? (Bound)ENGINE_LOAD : (Bound)ENGINE_ALU;
    for (Bound bound = first; bound < BOUND_COUNT; bound++)
        if (bound_cycles(bound, work, machine) > bound_cycles(binding, work, machine))
            binding = bound;
    return binding;
}
