// Moves work between flow and arithmetic. Where c is 0 or 1, `c ? a : b` is `c * (a - b) + b`, so
// whichever of the two binds hands such choices to the other, the cheapest first.
#include "codegen/ir/dag_builder.h"
#include "codegen/passes/estimate.h"
#include "codegen/passes/list.h"

#include <math.h>

typedef struct {
    DagId id;
    uint32_t lanes; // of its arithmetic form
    DagId operand;  // moves that share it also share the broadcast that they need
} SelectMove;

static bool is_uniform(const Dag *dag, DagId id) {
    return node_at(dag, id)->op == OP_VBROADCAST || node_at(dag, id)->op == OP_CONST;
}

// 0 if the select has no arithmetic form.
static uint32_t lanes_as_arithmetic(const Dag *dag, const DagNode *node) {
    if (node->op != OP_SELECT || !node_is_boolean(dag, node->args[0]))
        return 0;
    if (node_equals(dag, node->args[2], 0))
        return node_width(node);
    uint32_t steps = node->is_vector ? 1 : 2;
    steps += !is_uniform(dag, node->args[1]) || !is_uniform(dag, node->args[2]);
    return steps * node_width(node);
}

// 0 if the arithmetic is no select in disguise.
static uint32_t lanes_saved_by_select(const Dag *dag, const DagNode *node) {
    if (!node->is_vector || !node_is_lanewise(node) || !node_is_boolean(dag, node->args[0]))
        return 0;
    bool is_select = node->op == OP_MUL || (node->op == OP_ADD && is_uniform(dag, node->args[1])) ||
                     (node->op == OP_MULTIPLY_ADD && is_uniform(dag, node->args[1]) &&
                      is_uniform(dag, node->args[2]));
    return is_select ? VLEN : 0;
}

static int compare_moves(const void *first, const void *second) {
    const SelectMove *a = first, *b = second;
    if (a->lanes != b->lanes)
        return a->lanes < b->lanes ? -1 : 1;
    if (a->operand != b->operand)
        return a->operand < b->operand ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static Estimate work_after(Estimate work, const DagNode *node, uint32_t lanes) {
    double sign = node->op == OP_SELECT ? 1 : -1;
    work.flow -= sign;
    work.lanes += sign * lanes;
    work.scalar_lanes += node->is_vector ? 0 : sign * lanes;
    work.valu_slots += node->op == OP_MULTIPLY_ADD ? -1 : node->op == OP_SELECT && node->is_vector;
    return work;
}

// Returns whether there are any.
static bool choose_moves(const Dag *dag, bool *is_moved) {
    const Machine *machine = dag->facts.machine;
    Estimate work = estimate_work(dag);
    bool flow_binds = work.flow > (estimate_arithmetic_cycles(&work, machine) - work.flow_idle) *
                                      machine->slots[ENGINE_FLOW];
    // Arithmetic takes more steps, which costs more than it saves where flow mostly waits.
    if (flow_binds && work.flow < work.flow_idle * machine->slots[ENGINE_FLOW])
        return false;
    SelectMove *moves = NEW(SelectMove, dag->nodes.count);
    size_t count = 0, taken = 0;
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        uint32_t lanes =
            flow_binds ? lanes_as_arithmetic(dag, node) : lanes_saved_by_select(dag, node);
        if (lanes)
            moves[count++] = (SelectMove){id, lanes, node->args[1]};
    }
    qsort(moves, count, sizeof(SelectMove), compare_moves);
    for (; taken < count; taken++) {
        Estimate after = work_after(work, node_at(dag, moves[taken].id), moves[taken].lanes);
        if (estimate_cycles(&after, machine) >= estimate_cycles(&work, machine))
            break;
        work = after;
        is_moved[moves[taken].id] = true;
    }
    memory_free(moves);
    return taken > 0;
}

static DagId move(Rewrite *rewrite, DagId id, void *context) {
    if (!((const bool *)context)[id])
        return 0;
    DagBuilder *builder = &rewrite->builder;
    const DagNode *node = node_at(rewrite->old, id);
    DagId bit = rewritten(rewrite, node->args[0]);
    DagId a = rewritten(rewrite, node->args[1]);
    if (node->op == OP_ADD)
        return build_select(builder, bit, build_with_constant(builder, OP_ADD, a, 1), a);
    if (node->op == OP_MUL)
        return build_select(builder, bit, a, build_constant(builder, 0, true));
    DagId b = rewritten(rewrite, node->args[2]);
    if (node->op == OP_SELECT)
        return build_multiply_add(builder, bit, build_binary(builder, OP_SUB, a, b), b);
    return build_select(builder, bit, build_binary(builder, OP_ADD, a, b), b);
}

void balance_selects(Dag *dag) {
    bool *is_moved = NEW(bool, dag->nodes.count);
    if (choose_moves(dag, is_moved))
        dag_rewrite(dag, move, is_moved);
    memory_free(is_moved);
}
