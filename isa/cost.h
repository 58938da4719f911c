// The cost model: which slots can do each operation, what a piece of work demands of them, and the
// fewest cycles in which a machine could meet that demand. Reports, the scheduler and the passes
// all count with it.
#ifndef VLIW_ISA_COST_H
#define VLIW_ISA_COST_H

#include "isa/machine.h"

// The slots that can do an operation. The first units are the engines, for what only that engine
// can do.
typedef enum {
    UNIT_ALU = ENGINE_ALU,
    UNIT_VALU = ENGINE_VALU,
    UNIT_LOAD = ENGINE_LOAD,
    UNIT_STORE = ENGINE_STORE,
    UNIT_FLOW = ENGINE_FLOW,
    UNIT_LANES,    // one valu slot, or an alu slot for each lane that matters
    UNIT_CONSTANT, // const on load, or add_imm of a zero word on flow
    UNIT_NONE,     // needs no slot
    UNIT_COUNT,
} Unit;

// The widest choice. Where the operation stands may narrow it to the operation's own engine.
Unit unit_of_op(Op op);

// UNIT_LANES and UNIT_ALU count lanes, and the others slots. An estimate may have fractions.
typedef struct {
    double units[UNIT_COUNT];
} Demand;

static inline void demand_add(Demand *demand, Unit unit, uint32_t lanes, double times) {
    demand->units[unit] += times * (unit == UNIT_LANES || unit == UNIT_ALU ? lanes : 1);
}

// Of alu and valu together.
static inline double demand_lanes(const Demand *demand) {
    return demand->units[UNIT_ALU] + demand->units[UNIT_LANES] + VLEN * demand->units[UNIT_VALU];
}

// In cycles. Each is infinite if there is such work and no slot for it.
typedef struct {
    double arithmetic;            // alu and valu together
    double engines[ENGINE_COUNT]; // for the work that only that engine can do
    double constants;             // load and flow together, which share the constants
    double most;                  // of those
    uint32_t cycles;              // that, rounded up
} WorkBound;

WorkBound demand_bound(const Demand *demand, const Machine *machine);
double cycles_at_rate(double work, uint32_t per_cycle);

// For a finished program, in which every slot has its engine. The first bounds are the engines.
typedef enum { BOUND_ARITHMETIC = ENGINE_COUNT, BOUND_PATH, BOUND_COUNT } Bound;

typedef struct {
    uint64_t slots[ENGINE_COUNT];
    uint64_t path; // the longest chain of slots that each need the one before
} SlotCounts;

// "alu" to "flow", "arithmetic" (alu and valu lanes together) and "critical path".
const char *bound_name(Bound bound);
// How much of a bound's resource the work uses, and how much the machine has in a cycle.
uint64_t bound_demand(Bound bound, const SlotCounts *work);
uint32_t bound_supply(Bound bound, const Machine *machine);
uint64_t bound_cycles(Bound bound, const SlotCounts *work, const Machine *machine);
// The highest. Where alu and valu are about equally full, the work is being shared between them,
// and how is the scheduler's choice: only their joint bound then counts. It also wins a tie.
Bound bound_binding(const SlotCounts *work, const Machine *machine);

#endif
