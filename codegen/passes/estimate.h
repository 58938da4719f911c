// A rough count of a graph's work, for the passes that trade one engine against another.
#ifndef VLIW_CODEGEN_PASSES_ESTIMATE_H
#define VLIW_CODEGEN_PASSES_ESTIMATE_H

#include "codegen/ir/dag.h"

typedef struct {
    double lanes;        // of arithmetic, of all kinds
    double scalar_lanes; // those that only alu can do
    double valu_slots;   // multiply-adds, which only valu can do
    double loads, stores, flow;
    double load_idle, flow_idle; // cycles before an engine's work can start, and after it must end
    double depth;                // the longest chain of operations
} Estimate;

// The operations on the longest chain that ends with a node, and on the longest that follows it.
// Constants count as none.
typedef struct {
    uint32_t depth, height;
} Reach;
#define NO_REACH ((Reach){UINT32_MAX, UINT32_MAX})

// By node. The caller frees the result.
Reach *dag_reaches(const Dag *dag);

static inline Reach reach_least(Reach a, Reach b) {
    return (Reach){MIN(a.depth, b.depth), MIN(a.height, b.height)};
}

// How long an engine is idle if this is the least reach of its work.
static inline double reach_idle_cycles(Reach least) {
    return least.depth == UINT32_MAX ? 0 : (double)least.depth + least.height;
}

// Constants count as arithmetic, which is what they become when loads bind.
Estimate estimate_work(const Dag *dag);

double estimate_arithmetic_cycles(const Estimate *work, const Machine *machine);
double estimate_cycles(const Estimate *work, const Machine *machine);

// The load slots that are left for constants. They are wanted in bursts, so an engine that is
// nearly full has none.
uint32_t estimate_spare_loads(const Estimate *work, const Machine *machine);

// How many of `count` things fall to the nth of `places`, when they are spread evenly. The last
// place is the first to get one.
static inline uint32_t even_share(uint64_t count, uint64_t nth, uint64_t places) {
    return (uint32_t)(count * (nth + 1) / places - count * nth / places);
}

#endif
