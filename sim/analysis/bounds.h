// Lower bounds: the fewest cycles in which a given amount of work could run on a machine.
#ifndef VLIW_SIM_ANALYSIS_BOUNDS_H
#define VLIW_SIM_ANALYSIS_BOUNDS_H

#include "isa/machine.h"

// The first ENGINE_COUNT are the engines.
typedef enum { BOUND_ARITHMETIC = ENGINE_COUNT, BOUND_PATH, BOUND_COUNT } Bound;

typedef struct {
    uint64_t slots[ENGINE_COUNT];
    uint64_t path; // the longest chain of slots that each need the one before
} Work;

// "alu" to "flow", "arithmetic" (alu and valu lanes together) and "critical path".
const char *bound_name(Bound bound);
// How much of a bound's resource the work uses, and how much the machine has in a cycle.
uint64_t bound_demand(Bound bound, const Work *work);
uint32_t bound_supply(Bound bound, const Machine *machine);
uint64_t bound_cycles(Bound bound, const Work *work, const Machine *machine);
// The highest. Where alu and valu are about equally full, the work is being shared between them,
// and how is the scheduler's choice: only their joint bound then counts. It also wins a tie.
Bound bound_binding(const Work *work, const Machine *machine);

#endif
