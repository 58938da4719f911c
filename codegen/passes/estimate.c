#include "codegen/passes/estimate.h"

#include "isa/chains.h"
#include "isa/cost.h"

#include <math.h>

static void list_waits(const void *dag, DagId id, ChainWalk *walk) {
    const DagNode *node = node_at(dag, id);
    EACH_ARG (arg, node)
        chain_wait(walk, arg, node->range.span && !node_is_view(node));
}

Reach *dag_reaches(const Dag *dag) {
    uint32_t *depths = chains_before(dag, dag->nodes.count, list_waits);
    uint32_t *heights = chains_after(dag, dag->nodes.count, list_waits);
    Reach *reaches = NEW(Reach, dag->nodes.count);
    EACH_NODE (id, dag)
        reaches[id] = (Reach){depths[id], heights[id]};
    memory_free(depths);
    memory_free(heights);
    return reaches;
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
    Reach *reaches = dag_reaches(dag), of_selects = NO_REACH;
    EACH_NODE (id, dag) {
        unsigned op = node_at(dag, id)->op;
        // A loop that overlaps its iterations makes its constants beforehand, jumps once for
        // several, and waits for no chain.
        if (!dag->facts.iterations || (op != OP_CONST && op != OP_VBROADCAST && op != OP_COND_JUMP))
            count_node(&work, node_at(dag, id));
        if (dag->facts.iterations)
            continue;
        work.depth = fmax(work.depth, reaches[id].depth);
        if (node_at(dag, id)->op == OP_SELECT)
            of_selects = reach_least(of_selects, reaches[id]);
    }
    work.flow_idle = reach_idle_cycles(of_selects);
    memory_free(reaches);
    return work;
}

static WorkBound bound_of(const Estimate *work, const Machine *machine) {
    double either_engine = work->lanes - work->scalar_lanes - VLEN * work->valu_slots;
    Demand demand = {{[UNIT_ALU] = work->scalar_lanes,
                      [UNIT_VALU] = work->valu_slots,
                      [UNIT_LANES] = either_engine,
                      [UNIT_LOAD] = work->loads,
                      [UNIT_STORE] = work->stores,
                      [UNIT_FLOW] = work->flow}};
    return demand_bound(&demand, machine);
}

double estimate_arithmetic_cycles(const Estimate *work, const Machine *machine) {
    WorkBound bound = bound_of(work, machine);
    return fmax(bound.arithmetic, fmax(bound.engines[ENGINE_ALU], bound.engines[ENGINE_VALU]));
}

double estimate_cycles(const Estimate *work, const Machine *machine) {
    WorkBound bound = bound_of(work, machine);
    return fmax(fmax(bound.most, work->depth), fmax(work->load_idle + bound.engines[ENGINE_LOAD],
                                                    work->flow_idle + bound.engines[ENGINE_FLOW]));
}

uint32_t estimate_spare_loads(const Estimate *work, const Machine *machine) {
    double slots = 0.9 * estimate_cycles(work, machine) * machine->slots[ENGINE_LOAD];
    return (uint32_t)fmin(fmax(slots - work->loads, 0), UINT32_MAX);
}
