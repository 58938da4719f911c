#include "codegen/passes/reduction.h"

static const struct {
    Op op;
    uint32_t identity;
} reductions[] = {
    [REDUCE_ADD] = {OP_ADD, 0}, [REDUCE_MUL] = {OP_MUL, 1},
    [REDUCE_XOR] = {OP_XOR, 0}, [REDUCE_AND] = {OP_AND, UINT32_MAX},
    [REDUCE_OR] = {OP_OR, 0},   [REDUCE_MIN] = {OP_LT, UINT32_MAX},
    [REDUCE_MAX] = {OP_LT, 0},
};

Reduction node_reduction(const Dag *dag, DagId id, DagId terms[2]) {
    const DagNode *node = node_at(dag, id), *test = node_at(dag, node->args[0]);
    memcpy(terms, node->args + (node->op == OP_SELECT), 2 * sizeof *terms);
    for (Reduction kind = REDUCE_ADD; kind < REDUCE_MIN; kind++)
        if (node->op == reductions[kind].op)
            return kind;
    if (node->op != OP_SELECT || test->op != OP_LT)
        return REDUCE_NONE;
    if (test->args[0] == terms[0] && test->args[1] == terms[1])
        return REDUCE_MIN;
    return test->args[0] == terms[1] && test->args[1] == terms[0] ? REDUCE_MAX : REDUCE_NONE;
}

uint32_t reduction_identity(Reduction kind) {
    return reductions[kind].identity;
}

DagId build_reduction(DagBuilder *builder, Reduction kind, const DagId *terms, size_t count) {
    if (count == 1)
        return *terms;
    DagId a = build_reduction(builder, kind, terms, count / 2);
    DagId b = build_reduction(builder, kind, terms + count / 2, count - count / 2);
    DagId result = build_binary(builder, reductions[kind].op, a, b);
    if (kind == REDUCE_MIN)
        return build_select(builder, result, a, b);
    return kind == REDUCE_MAX ? build_select(builder, result, b, a) : result;
}

// Each step folds the upper half of the lanes that matter onto the lower. The other lanes are not
// needed, so on alu this costs no more than scalars do, and it takes three selects and not seven.
DagId build_lane_reduction(DagBuilder *builder, Reduction kind, DagId vector) {
    for (unsigned half = VLEN / 2; half > 1; half /= 2) {
        DagId lanes[VLEN];
        for (unsigned lane = 0; lane < VLEN; lane++)
            lanes[lane] = build_lane(builder, vector, MIN(lane + half, VLEN - 1));
        vector = build_reduction(builder, kind, (DagId[]){vector, build_pack(builder, lanes)}, 2);
    }
    DagId first = build_lane(builder, vector, 0);
    return build_reduction(builder, kind, (DagId[]){first, build_lane(builder, vector, 1)}, 2);
}
