#include "codegen/front/treewalk/builder.h"

DagId scalar_op(WalkBuilder *builder, const WalkerGroup *group, Op op, DagId a, DagId scalar) {
    DagBuilder *graph = &builder->graph;
    DagId results[VLEN];
    EACH_LANE (lane, group->lanes)
        results[lane] = build_binary(graph, op, build_lane(graph, a, lane), scalar);
    return build_partial_pack(graph, results, group->lanes);
}

DagId op_in_place(WalkBuilder *builder, const WalkerGroup *group, Op op, DagId a, DagId b) {
    DagBuilder *graph = &builder->graph;
    if (node_at(&graph->dag, a)->op != NODE_PACK)
        return build_binary(graph, op, a, b);
    DagId results[VLEN];
    EACH_LANE (lane, group->lanes) {
        DagId first = build_lane(graph, a, lane);
        results[lane] = build_binary(graph, op, first, build_lane(graph, b, lane));
    }
    return build_partial_pack(graph, results, group->lanes);
}

DagId rare_constant_op(WalkBuilder *builder, const WalkerGroup *group, Op op, DagId a,
                       uint32_t value) {
    if (builder->plan->scalar_constants)
        return scalar_op(builder, group, op, a, build_constant(&builder->graph, value, false));
    return build_with_constant(&builder->graph, op, a, value);
}

// Whether it has a constant that the xor pass has taken out of some hashes. At the very end alu
// alone would be too slow for it.
static bool has_rare_constant(const WalkBuilder *builder, const WalkerGroup *group, DagId id,
                              uint32_t *value) {
    const WalkStatement *statement = &builder->statement;
    const DagNode *node = node_at(&statement->dag, id);
    Shape shape = builder->target->shape;
    uint32_t after = shape_groups(shape) - 1 - group->index;
    bool is_at_end = (uint32_t)node->origin.round + 1 == shape.rounds &&
                     after < (id == statement->result ? LAST_GROUPS : VERY_LAST_GROUPS);
    return node->op == OP_XOR && node->is_vector &&
           node_constant(&statement->dag, node->args[1], value) &&
           statement->hash_uses[node->args[1]] < shape.rounds && !is_at_end;
}

// Whether the node is a word of the tree.
static bool reads_tree(const Dag *dag, const DagNode *node, uint32_t *address) {
    uint32_t lane = node->op == NODE_LANE ? node->number : 0;
    const DagNode *load = node->op == NODE_LANE ? node_at(dag, node->args[0]) : node;
    bool is_known = load->op == OP_LOAD && node_constant(dag, load->args[0], address);
    *address += lane;
    return is_known;
}

static DagId copy_anew(WalkBuilder *builder, WalkerGroup *group, DagId id) {
    const Dag *stated = &builder->statement.dag;
    DagNode node = *node_at(stated, id);
    uint32_t number = 0;
    if (reads_tree(stated, &node, &number))
        return node_word(builder, number - builder->layout.tree);
    bool is_rare = has_rare_constant(builder, group, id, &number);
    for (unsigned i = 0; i < (is_rare ? 1U : node.arg_count); i++)
        node.args[i] = copy_stated(builder, group, node.args[i]);
    builder->graph.origin.purpose = node.origin.purpose;
    return is_rare ? rare_constant_op(builder, group, node.op, node.args[0], number)
                   : build(&builder->graph, node);
}

DagId copy_stated(WalkBuilder *builder, WalkerGroup *group, DagId id) {
    const DagNode *node = node_at(&builder->statement.dag, id);
    if (node->op == OP_AND)
        return bit_flag(builder, group,
                        (uint32_t)node->origin.round % (builder->target->shape.height + 1));
    if (!builder->copies[id])
        builder->copies[id] = copy_anew(builder, group, id);
    return builder->copies[id];
}

void forget_copies(WalkBuilder *builder, uint32_t round) {
    const WalkStatement *statement = &builder->statement;
    DagId last = round + 1 < builder->target->shape.rounds ? statement->rounds[round].hashed
                                                           : statement->result;
    for (DagId id = round ? statement->rounds[round - 1].hashed + 1 : 1; id <= last; id++) {
        const DagNode *node = node_at(&statement->dag, id);
        if (node->is_vector && node->op != OP_VBROADCAST)
            builder->copies[id] = 0;
    }
}
