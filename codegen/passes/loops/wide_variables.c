// The part of the widen pass for a loop that steps many variables alike, and so has its lanes
// already.
#include "codegen/passes/loops/loops.h"

// Of the loop's bound, what it may keep and still repay the copies at its start and end.
#define WORTHWHILE_SHARE 0.9

// Has each VLEN neighbouring variables that are made alike written as a vector.
static DagId pack_outputs(Rewrite *rewrite, DagId id, void *context) {
    DagId *packed_until = context;
    const DagNode *first = node_at(rewrite->old, id);
    if (first->op != NODE_OUTPUT || id < *packed_until)
        return first->op == NODE_OUTPUT ? rewritten(rewrite, first->args[0]) : 0;
    DagId lanes[VLEN];
    for (unsigned lane = 0; lane < VLEN; lane++) {
        const DagNode *output = first + lane;
        if (id + lane == rewrite->old->nodes.count || output->op != NODE_OUTPUT ||
            output->is_vector || output->number != first->number + lane ||
            node_at(rewrite->old, output->args[0])->op != node_at(rewrite->old, first->args[0])->op)
            return 0;
        lanes[lane] = rewritten(rewrite, output->args[0]);
    }
    *packed_until = id + VLEN;
    DagNode output = rewrite_args(rewrite, id);
    output.is_vector = true;
    output.args[0] = build_pack(&rewrite->builder, lanes);
    return build(&rewrite->builder, output);
}

bool vectorise_variables(Compilation *compilation, CfgId loop) {
    Dag *dag = &compilation->regions.items[loop].dag, packed = dag_copy(dag);
    DagId packed_until = 0;
    dag_rewrite(&packed, pack_outputs, &packed_until);
    bool gains = packed_until && bound_after_passes(compilation, &packed) <
                                     WORTHWHILE_SHARE * bound_after_passes(compilation, dag);
    dag_keep_one(dag, packed, gains);
    return false;
}
