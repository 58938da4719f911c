// The machine jumps only on a test that holds. Where a region would spend a cycle negating its
// test, it branches the other way, over a plain jump: one way is then a cycle shorter, and neither
// longer.
#include "codegen/passes/flow/negations.h"

#include "codegen/ir/dag_builder.h"
#include "codegen/passes/flow/trial.h"

static DagId drop_negation(Rewrite *rewrite, DagId id, void *context) {
    if (node_at(rewrite->old, id)->op != OP_COND_JUMP)
        return 0;
    DagNode jump = rewrite_args(rewrite, id);
    jump.args[0] = rewritten(rewrite, *(const DagId *)context);
    return build(&rewrite->builder, jump);
}

static bool holds_number(const Compilation *compilation, const Dag *dag, DagId id,
                         uint32_t number) {
    const DagNode *node = node_at(dag, id);
    VariableKin kin =
        node->op == NODE_INPUT ? compilation->kin.items[node->number] : (VariableKin){0};
    return node_equals(dag, id, number) || (kin.family == CONSTANT_FAMILY && kin.offset == number);
}

// The node that is zero just where the region's test is not, or 0.
static DagId find_negated(const Compilation *compilation, const Dag *dag) {
    const DagNode *test = node_at(dag, node_at(dag, dag_jump(dag))->args[0]);
    bool subtracts = test->op == OP_SUB;
    DagId other = test->args[subtracts];
    if (test->op == OP_EQ)
        return holds_number(compilation, dag, test->args[1], 0) ? other : 0;
    bool flips_bit = (subtracts || test->op == OP_XOR) &&
                     holds_number(compilation, dag, test->args[!subtracts], 1);
    return flips_bit && node_is_boolean(dag, other) ? other : 0;
}

void branch_without_negating(Compilation *compilation, CfgId id) {
    CodeRegion *region = &compilation->regions.items[id];
    DagId plain = find_negated(compilation, &region->dag);
    if (!plain)
        return;
    Dag changed = dag_rewritten(&region->dag, drop_negation, &plain);
    region->keeps_test = region_cycles_with(compilation, id, &changed) <
                         region_cycles_with(compilation, id, &region->dag);
    dag_keep_one(&region->dag, changed, region->keeps_test);
    if (!region->keeps_test)
        return;
    region_invert_branch(region);
    region->is_inverted = false;
}
