// Where even lanes take an operand from one vector and odd lanes from another, the work is eight
// scalar operations. On a machine with few alu slots, it is better to merge the two by a select.
#include "codegen/passes/constants/pairs.h"

// The vector whose lane the scalar is, if it is that lane; or 0.
static DagId vector_of(const Dag *dag, DagId scalar, unsigned lane) {
    const DagNode *node = node_at(dag, scalar);
    return node->op == NODE_LANE && node->number == lane ? node->args[0] : 0;
}

static DagId merge(Rewrite *rewrite, DagId id, void *context) {
    (void)context;
    const Dag *dag = rewrite->old;
    const DagNode *pack = node_at(dag, id), *first = node_at(dag, pack->args[0]);
    if (pack->op != NODE_PACK || !op_is_scalar_binary(first->op))
        return 0;
    DagId whole = vector_of(dag, first->args[0], 0), halves[2] = {0};
    for (unsigned lane = 0; lane < VLEN; lane++) {
        const DagNode *each = node_at(dag, pack->args[lane]);
        DagId half = vector_of(dag, each->args[1], lane);
        if (each->op != first->op || !whole || vector_of(dag, each->args[0], lane) != whole ||
            !half || (lane > 1 && half != halves[lane % 2]))
            return 0;
        halves[lane % 2] = half;
    }
    DagBuilder *builder = &rewrite->builder;
    DagId merged = build_select(builder, build_odd_top_bits(builder), rewritten(rewrite, halves[1]),
                                rewritten(rewrite, halves[0]));
    return build_binary(builder, first->op, rewritten(rewrite, whole), merged);
}

void merge_lanes(Dag *dag) {
    if (dag->facts.plan.merged_lanes)
        dag_rewrite(dag, merge, NULL);
}
