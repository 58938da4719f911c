#include "sim/analysis/bounds.h"

#include "support/memory.h"

const char *bound_name(Bound bound) {
    if (bound == BOUND_ARITHMETIC)
        return "arithmetic";
    return bound == BOUND_PATH ? "critical path" : engine_names[bound];
}

uint64_t bound_demand(Bound bound, const Work *work) {
    if (bound == BOUND_ARITHMETIC)
        return work->slots[ENGINE_ALU] + VLEN * work->slots[ENGINE_VALU];
    return bound == BOUND_PATH ? work->path : work->slots[bound];
}

uint32_t bound_supply(Bound bound, const Machine *machine) {
    if (bound == BOUND_ARITHMETIC)
        return machine_lanes(machine);
    return bound == BOUND_PATH ? 1 : machine->slots[bound];
}

uint64_t bound_cycles(Bound bound, const Work *work, const Machine *machine) {
    uint32_t supply = bound_supply(bound, machine);
    return supply ? CEIL_DIV(bound_demand(bound, work), supply) : 0;
}

static bool is_near(uint64_t cycles, uint64_t other) {
    return 10 * cycles >= 9 * other && 10 * cycles <= 11 * other;
}

static bool shares_arithmetic(const Work *work, const Machine *machine) {
    uint64_t together = bound_cycles(BOUND_ARITHMETIC, work, machine);
    return is_near(bound_cycles((Bound)ENGINE_ALU, work, machine), together) &&
           is_near(bound_cycles((Bound)ENGINE_VALU, work, machine), together);
}

Bound bound_binding(const Work *work, const Machine *machine) {
    Bound binding = BOUND_ARITHMETIC;
    Bound first = shares_arithmetic(work, machine) ? (Bound)ENGINE_LOAD : (Bound)ENGINE_ALU;
    for (Bound bound = first; bound < BOUND_COUNT; bound++)
        if (bound_cycles(bound, work, machine) > bound_cycles(binding, work, machine))
            binding = bound;
    return binding;
}
