#include "codegen/passes/estimate.h"

#include <math.h>

uint32_t *dag_depths(const Dag *dag) {
    uint32_t *depths = NEW(uint32_t, dag->nodes.count);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (node->range.span == 0)
            continue;
        EACH_ARG (arg, node)
            depths[id] = MAX(depths[id], depths[arg]);
        depths[id] += !node_is_view(node);
    }
    return depths;
}

static void count_node(Estimate *work, const DagNode *node) {
    if (node->op == OP_LOAD) {
        work->loads++;
    } else if (node->op == OP_STORE) {
        work->stores++;
    } else if (node->op == OP_SELECT || node->op == OP_TRACE_WRITE || node->op == OP_COND_JUMP) {
        work->flow++;
    } else if (node->op < OP_COUNT) {
        work->lanes += node_width(node);
        work->scalar_lanes += !node->is_vector;
        work->valu_slots += node->op == OP_MULTIPLY_ADD;
    }
}

Estimate estimate_work(const Dag *dag) {
    Estimate work = {0};
    uint32_t *depths = dag_depths(dag);
    EACH_NODE (id, dag) {
        count_node(&work, node_at(dag, id));
        work.depth = fmax(work.depth, depths[id]);
    }
    free(depths);
    return work;
}

// An engine with no slots takes for ever over any work at all.
static double cycles_for(double work, uint32_t rate) {
    if (work <= 0)
        return 0;
    return rate ? work / rate : INFINITY;
}

double estimate_arithmetic_cycles(const Estimate *work, const Machine *machine) {
    uint32_t alu = machine->slots[ENGINE_ALU], valu = machine->slots[ENGINE_VALU];
    return fmax(cycles_for(work->lanes, alu + VLEN * valu),
                fmax(cycles_for(work->scalar_lanes, alu), cycles_for(work->valu_slots, valu)));
}

double estimate_cycles(const Estimate *work, const Machine *machine) {
    double memory = fmax(cycles_for(work->loads, machine->slots[ENGINE_LOAD]),
                         cycles_for(work->stores, machine->slots[ENGINE_STORE]));
    double flow = cycles_for(work->flow, machine->slots[ENGINE_FLOW]);
    return fmax(fmax(estimate_arithmetic_cycles(work, machine), work->depth), fmax(memory, flow));
}

uint32_t estimate_spare_loads(const Estimate *work, const Machine *machine) {
    double slots = 0.9 * estimate_cycles(work, machine) * machine->slots[ENGINE_LOAD];
    return (uint32_t)fmin(fmax(slots - work->loads, 0), UINT32_MAX);
}
