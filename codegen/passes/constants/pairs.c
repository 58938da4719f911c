#include "codegen/passes/constants/pairs.h"

#include "codegen/passes/place.h"

enum { MAY_ALTERNATE = 1 }; // as a parity's `number`

DagId build_odd_top_bits(DagBuilder *builder) {
    DagId zero = build_constant(builder, 0, false);
    return build_pair(builder, zero, build_constant(builder, TOP_BIT, false));
}

DagId build_alternating_parity(DagBuilder *builder, DagId value) {
    DagId top = build_constant(builder, TOP_BIT, true);
    return build_multiply_add(builder, value, top, build_odd_top_bits(builder));
}

DagId build_parity(DagBuilder *builder, DagId value, bool may_alternate) {
    return build(builder, (DagNode){.op = OP_AND,
                                    .is_vector = true,
                                    .arg_count = 2,
                                    .args = {value, build_constant(builder, 1, true)},
                                    .number = may_alternate ? MAY_ALTERNATE : 0});
}

typedef struct {
    NodePlace *lanes; // by old node: which are needed
    uint32_t *uses;
    bool *alternates; // of a parity
} Pairing;

// Whether two trees of selects differ only in their broadcasts.
static bool are_like_trees(const Dag *dag, DagId first, DagId second) {
    const DagNode *a = node_at(dag, first), *b = node_at(dag, second);
    if (a->op != OP_SELECT || b->op != OP_SELECT)
        return a->op == OP_VBROADCAST && b->op == OP_VBROADCAST;
    return a->args[0] == b->args[0] && are_like_trees(dag, a->args[1], b->args[1]) &&
           are_like_trees(dag, a->args[2], b->args[2]);
}

static bool is_for_one_parity(LaneMask lanes) {
    return !(lanes & ODD_LANES) || !(lanes & ~ODD_LANES);
}

static void find_alternating(const Dag *dag, Pairing *pairing) {
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        pairing->alternates[id] = node->op == OP_AND && node->number == MAY_ALTERNATE;
        EACH_ARG (arg, node)
            if (pairing->alternates[arg])
                pairing->alternates[arg] = node->op == OP_SELECT && arg_at == 0 &&
                                           (is_for_one_parity(pairing->lanes[id].needed) ||
                                            are_like_trees(dag, node->args[1], node->args[2]));
    }
}

// What a tree is on one side of a condition.
static DagId side_of(const Dag *dag, DagId tree, DagId condition, unsigned side) {
    const DagNode *node = node_at(dag, tree);
    return node->op == OP_SELECT && node->args[0] == condition ? node->args[side] : tree;
}

// The even lanes of one tree of selects, with the odd lanes of another.
static DagId interleave(DagBuilder *builder, DagId even, DagId odd) {
    const Dag *dag = &builder->dag;
    DagNode a = *node_at(dag, even), b = *node_at(dag, odd);
    if (a.op != OP_SELECT && b.op != OP_SELECT)
        return build_pair(builder, a.args[0], b.args[b.op == NODE_PAIR]);
    DagId condition = a.op == OP_SELECT ? a.args[0] : b.args[0];
    DagId sides[2];
    for (unsigned side = 2; side >= 1; side--)
        sides[side - 1] = interleave(builder, side_of(dag, even, condition, side),
                                     side_of(dag, odd, condition, side));
    return build_select(builder, condition, sides[0], sides[1]);
}

static DagId swap_in_odd_lanes(Rewrite *rewrite, DagId id, LaneMask needed) {
    DagNode select = rewrite_args(rewrite, id);
    DagBuilder *builder = &rewrite->builder;
    if (is_for_one_parity(needed)) {
        bool swaps = needed & ODD_LANES;
        return build_select(builder, select.args[0], select.args[1 + swaps],
                            select.args[2 - swaps]);
    }
    DagId clear = interleave(builder, select.args[2], select.args[1]);
    DagId set = interleave(builder, select.args[1], select.args[2]);
    return build_select(builder, select.args[0], set, clear);
}

// Whether the order of the node's arguments is free, and they are two multiply-adds of one value by
// broadcasts.
static bool has_like_sides(const Dag *dag, const uint32_t *uses, const DagNode *node) {
    if (!op_commutes(node->op))
        return false;
    const DagNode *a = node_at(dag, node->args[0]), *b = node_at(dag, node->args[1]);
    return a->op == OP_MULTIPLY_ADD && b->op == OP_MULTIPLY_ADD && a->args[0] == b->args[0] &&
           uses[node->args[0]] == 1 && uses[node->args[1]] == 1 &&
           are_like_trees(dag, a->args[1], b->args[1]) &&
           are_like_trees(dag, a->args[2], b->args[2]);
}

static DagId swap_sides_in_odd_lanes(Rewrite *rewrite, DagId id) {
    const DagNode *node = node_at(rewrite->old, id);
    DagBuilder *builder = &rewrite->builder;
    DagNode old_sides[] = {rewrite_args(rewrite, node->args[0]),
                           rewrite_args(rewrite, node->args[1])};
    DagId sides[2];
    for (unsigned i = 0; i < 2; i++) {
        const DagId *own = old_sides[i].args, *other = old_sides[1 - i].args;
        DagId times = interleave(builder, own[1], other[1]);
        sides[i] =
            build_multiply_add(builder, own[0], times, interleave(builder, own[2], other[2]));
    }
    builder->origin = node->origin;
    return build_binary(builder, node->op, sides[0], sides[1]);
}

static DagId pair_up(Rewrite *rewrite, DagId id, void *context) {
    const Pairing *pairing = context;
    const Dag *dag = rewrite->old;
    const DagNode *node = node_at(dag, id);
    if (pairing->alternates[id])
        return build_alternating_parity(&rewrite->builder, rewritten(rewrite, node->args[0]));
    if (node->op == OP_SELECT && pairing->alternates[node->args[0]])
        return swap_in_odd_lanes(rewrite, id, pairing->lanes[id].needed);
    // Pairs are slower to make, which only a search for the first constants can hide.
    if (dag->facts.plan.constant_search && has_like_sides(dag, pairing->uses, node))
        return swap_sides_in_odd_lanes(rewrite, id);
    return 0;
}

void pair_broadcasts(Dag *dag) {
    if (!dag->facts.plan.paired_broadcasts)
        return;
    Pairing pairing = {dag_needed_lanes(dag), dag_count_uses(dag), NEW(bool, dag->nodes.count)};
    find_alternating(dag, &pairing);
    dag_rewrite(dag, pair_up, &pairing);
    memory_free(pairing.lanes);
    memory_free(pairing.uses);
    memory_free(pairing.alternates);
}
