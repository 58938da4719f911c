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
        return machine->slots[ENGINE_ALU] + VLEN * machine->slots[ENGINE_VALU];
    return bound == BOUND_PATH ? 1 : machine->slots[bound];
}

uint64_t bound_cycles(Bound bound, const Work *work, const Machine *machine) {
    uint32_t supply = bound_supply(bound, machine);
    return supply ? CEIL_DIV(bound_demand(bound, work), supply) : 0;
}

Bound bound_binding(const Work *work, const Machine *machine) {
    Bound binding = BOUND_ARITHMETIC;
    for (Bound bound = 0; bound < BOUND_COUNT; bound++)
        if (bound_cycles(bound, work, machine) > bound_cycles(binding, work, machine))
            binding = bound;
    return binding;
}
