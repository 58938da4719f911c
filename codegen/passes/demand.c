#include "codegen/passes/demand.h"

#include "codegen/ir/stamps.h"
#include "codegen/passes/place.h"
#include "codegen/passes/sums.h"

#include <math.h>

static Unit unit_of_node(const DagNode *node) {
    if (node->op >= OP_COUNT)
        return UNIT_NONE;
    if (node->op == OP_CONST)
        return UNIT_ALU;
    bool is_vector_binary = node->is_vector && op_is_scalar_binary(node->op);
    return unit_of_op(is_vector_binary ? op_vector_form(node->op) : node->op);
}

Demand dag_demand(const Dag *dag, const bool *is_free) {
    Demand demand = {0};
    NodePlace *places = dag_place(dag);
    EACH_NODE (id, dag) {
        if (is_free && is_free[id])
            continue;
        demand_add(&demand, unit_of_node(node_at(dag, id)), lane_count(places[id].needed), 1);
        demand_add(&demand, UNIT_ALU, lane_count(places[id].copied), 1);
    }
    memory_free(places);
    return demand;
}

uint32_t dag_latency(const Dag *dag) {
    uint32_t *ready = NEW(uint32_t, dag->nodes.count), latest = 0;
    MemoryRange *footprints = dag_footprints(dag, NULL);
    Stamps stored = {0};
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        ready[id] = node->op == OP_LOAD ? stamps_highest(&stored, footprints[id]) : 0;
        EACH_ARG (arg, node)
            ready[id] = MAX(ready[id], ready[arg]);
        ready[id] += node->op < OP_COUNT && node->range.span;
        if (node->op == OP_STORE)
            stamps_raise(&stored, footprints[id], ready[id]);
        latest = MAX(latest, ready[id]);
    }
    stamps_free(&stored);
    memory_free(footprints);
    memory_free(ready);
    return latest;
}

// Work that does not bind still gets in the way, since no schedule is perfect.
#define SHARE_OF_OTHER_WORK 0.1

double dag_cost(const Dag *dag) {
    Demand demand = dag_demand(dag, NULL);
    WorkBound bound = demand_bound(&demand, dag->facts.machine);
    double all = bound.arithmetic + bound.engines[ENGINE_LOAD] + bound.engines[ENGINE_STORE] +
                 bound.engines[ENGINE_FLOW];
    return fmax(bound.most, dag_latency(dag)) + SHARE_OF_OTHER_WORK * all;
}
