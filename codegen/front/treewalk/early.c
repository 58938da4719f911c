// Quicker forms of a hash's last stage, `a ^ a >> k`, for the groups that finish last. No load is
// of use once those could not finish after it, so each cycle that they save is worth two loads.
#include "codegen/front/treewalk/builder.h"

// The operands of a last stage.
typedef struct {
    DagId plain, shifted;
    uint32_t amount;
} XorShift;

static XorShift match_xor_shift(const Dag *dag, DagId id) {
    const DagNode *node = node_at(dag, id);
    for (unsigned side = 0; node->op == OP_XOR && side < 2; side++) {
        XorShift stage = {node->args[side], node->args[!side], 0};
        const DagNode *shift = node_at(dag, stage.shifted);
        if (shift->op == OP_SHR && shift->args[0] == stage.plain &&
            node_constant(dag, shift->args[1], &stage.amount))
            return stage;
    }
    return (XorShift){0};
}

// The bit is the top one of `a * (2^31 + 2^(31 - k))`, as nothing carries into that. Where `a` is a
// multiply-add by constants so is this product, which is then ready as soon as `a` is.
DagId build_early_parity(DagBuilder *graph, DagId hashed) {
    XorShift stage = match_xor_shift(&graph->dag, hashed);
    DagNode sum = *node_at(&graph->dag, stage.plain);
    uint32_t factor, addend, spread = TOP_BIT + (TOP_BIT >> stage.amount);
    if (sum.op != OP_MULTIPLY_ADD || !node_constant(&graph->dag, sum.args[1], &factor) ||
        !node_constant(&graph->dag, sum.args[2], &addend))
        return build_parity(graph, hashed, false);
    DagId inverted = build_scaled_sum(graph, sum.args[0], factor * spread,
                                      build_constant(graph, addend * spread + TOP_BIT, true));
    return build_with_constant(graph, OP_LT, inverted, TOP_BIT);
}

DagId build_early_result(DagBuilder *graph, DagId result) {
    DagNode decode = *node_at(&graph->dag, result);
    XorShift stage = match_xor_shift(&graph->dag, decode.args[0]);
    if (decode.op != OP_XOR || !stage.plain)
        return result;
    return build_binary(graph, OP_XOR, stage.shifted,
                        build_binary(graph, OP_XOR, stage.plain, decode.args[1]));
}
