// What a graph asks of each engine, in the cost model's terms, copies included.
#ifndef VLIW_CODEGEN_PASSES_DEMAND_H
#define VLIW_CODEGEN_PASSES_DEMAND_H

#include "codegen/ir/dag.h"
#include "isa/cost.h"

// `is_free` marks the nodes that are not to count, or is null. A constant counts as an operation on
// alu, which is what it becomes when loads bind.
Demand dag_demand(const Dag *dag, const bool *is_free);

// The cycles that the busiest engine needs.
static inline double dag_busy_cycles(const Dag *dag, const bool *is_free) {
    Demand demand = dag_demand(dag, is_free);
    return demand_bound(&demand, dag->facts.machine).most;
}

// The cycles that the longest chain takes, through values and memory.
uint32_t dag_latency(const Dag *dag);

// For a pass to compare two forms of one graph: the greater of those two, and a little of the
// engines' work in all, so that of two that are bound alike the one with less to do wins.
double dag_cost(const Dag *dag);

#endif
