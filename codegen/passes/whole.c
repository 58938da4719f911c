#include "codegen/passes/whole.h"

#include "codegen/passes/constants/broadcasts.h"
#include "codegen/passes/estimate.h"
#include "codegen/passes/lower.h"

bool is_lowered_whole(const Dag *dag) {
    if (dag->facts.plan.constant_search != true || !dag->facts.machine->slots[ENGINE_ALU])
        return false;
    ARRAY_EACH (const DagNode, node, dag->nodes)
        if (node->op == NODE_INPUT || node->op == NODE_OUTPUT || node->op == OP_COND_JUMP)
            return false;
    return true;
}

// The fixed loads that the earliest vector work needs go in the first cycles.
static void open_with_first_loads(Dag *dag) {
    uint32_t wanted = (OPENING_CYCLES - 1) * dag->facts.machine->slots[ENGINE_LOAD];
    int32_t *needed_at = NEW(int32_t, dag->nodes.count);
    bool *may_open = NEW(bool, dag->nodes.count);
    EACH_NODE (id, dag)
        needed_at[id] = node_at(dag, id)->hint;
    EACH_NODE_BACKWARD (id, dag) {
        const DagNode *node = node_at(dag, id);
        EACH_ARG (arg, node) {
            const DagNode *load = node_at(dag, arg);
            needed_at[arg] = MIN(needed_at[arg], needed_at[id]);
            bool is_vector_work =
                node->op == OP_VBROADCAST || (node->is_vector && node_is_lanewise(node));
            may_open[arg] |= is_vector_work && load->op == OP_LOAD && !load->number &&
                             !node_at(dag, load->args[0])->range.span;
        }
    }
    for (DagId first = 1; first && wanted--;) {
        first = 0;
        EACH_NODE (id, dag)
            if (may_open[id] && (!first || needed_at[id] < needed_at[first]))
                first = id;
        may_open[first] = false;
        dag->nodes.items[first].hint = HINT_OPENING;
    }
    memory_free(needed_at);
    memory_free(may_open);
}

static bool may_write_header(const Dag *dag) {
    ARRAY_EACH (const DagNode, node, dag->nodes) {
        // What it claims may be a footprint, beyond memory, which says nothing of its address.
        bool claims_more = node->memory.start < VLEN || node->memory.start >= MAX_MEMORY_WORDS;
        if (node->op == OP_STORE && claims_more &&
            range_min(node_at(dag, node->args[0])->range) < VLEN)
            return true;
    }
    return false;
}

// With the choices that a program leaves open, or does not have, made.
static RegionFacts whole_facts(const Dag *dag) {
    RegionFacts facts = dag->facts;
    Estimate work = estimate_work(dag);
    if (facts.plan.immediates == OPEN)
        facts.plan.immediates = estimate_spare_loads(&work, facts.machine);
    facts.plan.memory_broadcasts = facts.plan.select_broadcasts = 0;
    if (may_write_header(dag))
        facts.memory.known.count = 0;
    facts.is_laid_tightly = true;
    return facts;
}

void lower_whole(const Dag *dag, bool derives_constants, Ir *ir) {
    Dag copy = dag_copy(dag);
    copy.facts = whole_facts(dag);
    open_with_first_loads(&copy);
    make_broadcasts(&copy);
    dag_lower(&copy, &(Pins){0}, ir);
    if (derives_constants)
        settle_constants(ir, &copy.facts);
    dag_free(&copy);
}
