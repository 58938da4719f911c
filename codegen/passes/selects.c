// Moves work between flow and arithmetic. Where c is 0 or 1, `c ? a : b` is `c * (a - b) + b`, so
// whichever of the two binds hands such choices to the other, the cheapest first. A plan may
// say instead how far each group goes from selects to arithmetic.
#include "codegen/passes/selects.h"

#include "codegen/ir/dag_builder.h"
#include "codegen/passes/estimate.h"
#include "codegen/passes/list.h"

#include <math.h>

// A larger tree would take eight selects and as many broadcasts to save one operation.
enum { MOST_LEAVES_DOUBLED = 4 };

typedef struct {
    DagId id;
    uint32_t lanes, selects; // of its two forms
    DagId operand;           // moves that share it also share the broadcast that they need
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

// How many broadcasts a tree of selects chooses among, if nothing else uses it; or 0.
static uint32_t count_leaves(const Dag *dag, const uint32_t *uses, DagId id, uint32_t most) {
    const DagNode *node = node_at(dag, id);
    if (is_uniform(dag, id))
        return 1;
    if (node->op != OP_SELECT || uses[id] > 1 || most < 2)
        return 0;
    uint32_t set = count_leaves(dag, uses, node->args[1], most / 2);
    uint32_t clear = count_leaves(dag, uses, node->args[2], most / 2);
    return set && clear ? set + clear : 0;
}

// Arithmetic as `bit * step + base`.
typedef struct {
    DagId bit;
    DagId step; // 0 for 1, or -1 in a subtraction
    DagId base; // 0 for 0
} BitStep;

static BitStep as_bit_step(const Dag *dag, const DagNode *node) {
    BitStep parts = {0};
    if (node->op == OP_MUL || node->op == OP_MULTIPLY_ADD)
        parts = (BitStep){node->args[0], node->args[1], node->args[2]};
    else if (node->op == OP_ADD)
        parts = (BitStep){node->args[0], 0, node->args[1]};
    else if (node->op == OP_SUB)
        parts = (BitStep){node->args[1], 0, node->args[0]};
    return node->is_vector && node_is_boolean(dag, parts.bit) ? parts : (BitStep){0};
}

// The selects that would do the arithmetic's work, or 0 if none can. Adding a bit to a tree of
// selects doubles the tree.
static uint32_t selects_for(const Dag *dag, const uint32_t *uses, const DagNode *node) {
    BitStep parts = as_bit_step(dag, node);
    if (!parts.bit || !parts.base)
        return parts.bit != 0;
    bool has_uniform_step = !parts.step || is_uniform(dag, parts.step);
    return has_uniform_step ? count_leaves(dag, uses, parts.base, MOST_LEAVES_DOUBLED) : 0;
}

static int compare_moves(const void *first, const void *second) {
    const SelectMove *a = first, *b = second;
    if (a->lanes != b->lanes)
        return a->lanes < b->lanes ? -1 : 1;
    if (a->selects != b->selects)
        return a->selects < b->selects ? -1 : 1;
    if (a->operand != b->operand)
        return a->operand < b->operand ? -1 : 1;
    return (a->id > b->id) - (a->id < b->id);
}

static Estimate work_after(Estimate work, const DagNode *node, SelectMove move) {
    double sign = node->op == OP_SELECT ? 1 : -1, lanes = move.lanes;
    work.flow -= sign * move.selects;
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
    uint32_t *uses = dag_count_uses(dag);
    size_t count = 0, taken = 0;
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        SelectMove move = {id, flow_binds ? lanes_as_arithmetic(dag, node) : VLEN,
                           flow_binds ? 1 : selects_for(dag, uses, node), node->args[1]};
        if (move.lanes && move.selects)
            moves[count++] = move;
    }
    memory_free(uses);
    qsort(moves, count, sizeof(SelectMove), compare_moves);
    for (; taken < count; taken++) {
        Estimate after = work_after(work, node_at(dag, moves[taken].id), moves[taken]);
        bool must_move = flow_binds && !machine->slots[ENGINE_FLOW];
        if (!must_move && estimate_cycles(&after, machine) >= estimate_cycles(&work, machine))
            break;
        work = after;
        is_moved[moves[taken].id] = true;
    }
    memory_free(moves);
    return taken > 0;
}

// The new tree of selects `base`, with `step` added to each of its leaves.
static DagId add_to_leaves(DagBuilder *builder, DagId base, DagId step) {
    DagNode node = *node_at(&builder->dag, base);
    if (node.op != OP_SELECT && node_is_boolean(&builder->dag, base))
        return build_select(builder, base, build_with_constant(builder, OP_ADD, step, 1), step);
    if (node.op != OP_SELECT)
        return build_binary(builder, OP_ADD, step, base);
    DagId set = add_to_leaves(builder, node.args[1], step);
    return build_select(builder, node.args[0], set, add_to_leaves(builder, node.args[2], step));
}

// Whether two values are the same multiply-adds of the same bits, but for their broadcasts: what
// two trees of selects become.
static bool are_like_sums(const Dag *dag, DagId first, DagId second, unsigned most_bits) {
    const DagNode *a = node_at(dag, first), *b = node_at(dag, second);
    if (a->op != OP_MULTIPLY_ADD || b->op != OP_MULTIPLY_ADD)
        return is_uniform(dag, first) && is_uniform(dag, second);
    return most_bits && a->args[0] == b->args[0] && node_is_boolean(dag, a->args[0]) &&
           are_like_sums(dag, a->args[1], b->args[1], most_bits - 1) &&
           are_like_sums(dag, a->args[2], b->args[2], most_bits - 1);
}

// Their difference is a third like them, whose broadcasts are subtracted once. It takes the place
// of the first, so a whole tree needs no more multiply-adds than it had selects. It may need
// further broadcasts, which only a trial can price, so this is done only where a plan says.
static DagId subtract_like_sums(DagBuilder *builder, DagId first, DagId second) {
    DagNode a = *node_at(&builder->dag, first), b = *node_at(&builder->dag, second);
    if (a.op != OP_MULTIPLY_ADD)
        return build_binary(builder, OP_SUB, first, second);
    DagId step = subtract_like_sums(builder, a.args[1], b.args[1]);
    return build_multiply_add(builder, a.args[0], step,
                              subtract_like_sums(builder, a.args[2], b.args[2]));
}

DagId build_select_as_arithmetic(DagBuilder *builder, const DagNode *select) {
    // The opposite of a comparison with a constant takes no further step.
    if (node_equals(&builder->dag, select->args[1], 0) &&
        node_at(&builder->dag, select->args[0])->op == OP_LT)
        return build_binary(builder, OP_MUL,
                            build_with_constant(builder, OP_XOR, select->args[0], 1),
                            select->args[2]);
    DagId difference = build_binary(builder, OP_SUB, select->args[1], select->args[2]);
    return build_multiply_add(builder, select->args[0], difference, select->args[2]);
}

static DagId move(Rewrite *rewrite, DagId id) {
    DagBuilder *builder = &rewrite->builder;
    DagNode node = rewrite_args(rewrite, id);
    if (node.op == OP_SELECT)
        return build_select_as_arithmetic(builder, &node);
    BitStep parts = as_bit_step(rewrite->old, node_at(rewrite->old, id));
    DagId bit = rewritten(rewrite, parts.bit);
    DagId step = parts.step ? rewritten(rewrite, parts.step)
                            : build_constant(builder, node.op == OP_SUB ? -1U : 1, true);
    if (!parts.base)
        return build_select(builder, bit, step, build_constant(builder, 0, true));
    DagId base = rewritten(rewrite, parts.base);
    return build_select(builder, bit, add_to_leaves(builder, base, step), base);
}

static DagId move_if_chosen(Rewrite *rewrite, DagId id, void *is_moved) {
    return ((const bool *)is_moved)[id] ? move(rewrite, id) : 0;
}

// The leaves of the tree that a sum becomes, where its base is already what it will be.
static uint32_t leaves_as_selects(const Rewrite *rewrite, const uint32_t *uses, BitStep parts) {
    const Dag *dag = &rewrite->builder.dag;
    DagId base = rewritten(rewrite, parts.base);
    const DagNode *tree = node_at(dag, base);
    if (!parts.base || is_uniform(dag, base))
        return 2;
    bool has_two = tree->op == OP_SELECT
                       ? uses[parts.base] == 1 && is_uniform(dag, tree->args[1]) &&
                             is_uniform(dag, tree->args[2])
                       : node_is_boolean(dag, base);
    return has_two ? 4 : UINT32_MAX;
}

static DagId select_as_planned(Rewrite *rewrite, DagId id, uint32_t steps) {
    DagBuilder *builder = &rewrite->builder;
    DagNode select = rewrite_args(rewrite, id);
    DagId set = select.args[1], clear = select.args[2];
    if (steps < (is_uniform(&builder->dag, set) ? STEP_NO_LEAVES : STEP_NO_TREES) ||
        !are_like_sums(&builder->dag, set, clear, MAX_SELECT_DEPTHS))
        return 0;
    return build_multiply_add(builder, select.args[0], subtract_like_sums(builder, set, clear),
                              clear);
}

static DagId move_as_planned(Rewrite *rewrite, DagId id, void *uses) {
    const Dag *dag = rewrite->old;
    const DagNode *node = node_at(dag, id);
    if (!node->is_vector || !node_is_boolean(dag, node->args[node->op == OP_SUB]))
        return 0;
    uint32_t steps = even_share(dag->facts.plan.arithmetic_steps,
                                (uint32_t)MAX(node->origin.group, 0), dag->facts.groups);
    if (node->op == OP_SELECT)
        return select_as_planned(rewrite, id, steps);
    BitStep parts = as_bit_step(dag, node);
    bool is_moved = steps < STEP_NO_SUMS && parts.bit &&
                    (!parts.step || is_uniform(dag, parts.step)) &&
                    leaves_as_selects(rewrite, uses, parts) <= (steps == STEP_ONE_BIT_SUMS ? 2 : 4);
    return is_moved ? move(rewrite, id) : 0;
}

void balance_selects(Dag *dag) {
    if (dag->facts.groups && dag->facts.plan.arithmetic_steps != OPEN) {
        uint32_t *uses = dag_count_uses(dag);
        dag_rewrite(dag, move_as_planned, uses);
        memory_free(uses);
        return;
    }
    // A tree that has grown may grow again.
    bool has_moved = true;
    for (uint32_t leaves = 1; has_moved && leaves <= MOST_LEAVES_DOUBLED; leaves *= 2) {
        bool *is_moved = NEW(bool, dag->nodes.count);
        has_moved = choose_moves(dag, is_moved);
        if (has_moved)
            dag_rewrite(dag, move_if_chosen, is_moved);
        memory_free(is_moved);
    }
}
