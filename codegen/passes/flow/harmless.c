#include "codegen/passes/flow/harmless.h"

#include <assert.h>

bool node_is_harmless(const Dag *dag, const DagNode *node) {
    if (node->op == OP_LOAD)
        return (uint64_t)range_max(node_at(dag, node->args[0])->range) + node_width(node) <=
               dag->facts.memory.words;
    return !node_has_effect(node) &&
           (!op_divides(node->op) || range_min(node_at(dag, node->args[1])->range));
}

bool node_can_be_harmless(const Dag *dag, const DagNode *node) {
    return node->op == OP_LOAD ? dag->facts.memory.words >= node_width(node)
                               : !node_has_effect(node);
}

DagId build_harmless(Stitcher *stitcher, DagNode node) {
    DagBuilder *builder = &stitcher->builder;
    assert(node_can_be_harmless(&builder->dag, &node));
    if (node_is_harmless(&builder->dag, &node))
        return build(builder, node);
    if (node.op == OP_LOAD)
        node.args[0] = build_with_constant(builder, OP_MOD, node.args[0],
                                           builder->dag.facts.memory.words + 1 - node_width(&node));
    else
        node.args[1] = build_select(builder, node.args[1], node.args[1],
                                    build_constant(builder, 1, node.is_vector));
    return build(builder, node);
}
