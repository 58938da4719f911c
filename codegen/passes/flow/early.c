#include "codegen/passes/flow/early.h"

#include "codegen/passes/estimate.h"
#include "codegen/passes/flow/harmless.h"

// By node: whether it can be done before all else in its iteration, within that many steps.
static bool *find_movable(const Dag *dag, const Reach *reaches, uint32_t steps) {
    bool *can_move = NEW(bool, dag->nodes.count);
    MemoryRange *footprints = dag_footprints(dag, NULL);
    Stamps stored = {0};
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        can_move[id] = reaches[id].depth <= steps && node_can_be_harmless(dag, node) &&
                       (node->op != OP_LOAD || !stamps_highest(&stored, footprints[id]));
        EACH_ARG (arg, node)
            can_move[id] &= can_move[arg];
        if (node->op == OP_STORE)
            stamps_raise(&stored, footprints[id], 1);
    }
    stamps_free(&stored);
    memory_free(footprints);
    return can_move;
}

// Those on the chains that would otherwise be the longest left, and what they need.
static bool *choose_early(const Dag *dag, uint32_t steps) {
    Reach *reaches = dag_reaches(dag);
    bool *can_move = find_movable(dag, reaches, steps), *is_early = NEW(bool, dag->nodes.count);
    uint32_t longest = 0;
    EACH_NODE (id, dag)
        longest = MAX(longest, reaches[id].depth + reaches[id].height);
    EACH_NODE_BACKWARD (id, dag) {
        const DagNode *node = node_at(dag, id);
        is_early[id] |=
            can_move[id] && !node_is_view(node) && reaches[id].height + steps >= longest;
        EACH_ARG (arg, node)
            is_early[arg] |= is_early[id];
    }
    memory_free(can_move);
    memory_free(reaches);
    return is_early;
}

static bool needs_variable(const Dag *dag, const DagNode *node) {
    return node->range.span && node->op != NODE_INPUT && !node_is_input_window(dag, node);
}

EarlySteps early_steps_choose(Compilation *compilation, const Dag *dag, uint32_t steps) {
    EarlySteps early = {dag_copy(dag), choose_early(dag, steps), NEW(VariableId, dag->nodes.count),
                        0};
    EACH_NODE (id, dag) {
        EACH_ARG (arg, node_at(dag, id)) {
            const DagNode *read = node_at(dag, arg);
            if (early.is_early[id] || !early.is_early[arg] || early.kept_in[arg] ||
                !needs_variable(dag, read))
                continue;
            early.kept_in[arg] = add_variables_like(compilation, read) + 1;
            early.kept_words += node_width(read);
        }
    }
    return early;
}

void early_steps_free(EarlySteps *early) {
    dag_free(&early->dag);
    memory_free(early->is_early);
    memory_free(early->kept_in);
}

void early_steps_write(const EarlySteps *early, Stitcher *code) {
    DagId *ids = NEW(DagId, early->dag.nodes.count);
    Origin origin = code->builder.origin;
    code->build_risky = build_harmless;
    EACH_NODE (id, &early->dag) {
        if (early->is_early[id])
            ids[id] = stitch_copy(code, node_at(&early->dag, id), ids);
        if (early->kept_in[id])
            stitch_write(code, early->kept_in[id] - 1, ids[id]);
    }
    code->build_risky = NULL;
    code->builder.origin = origin;
    memory_free(ids);
}

DagId early_steps_write_rest(const EarlySteps *early, Stitcher *code) {
    DagId *ids = NEW(DagId, early->dag.nodes.count);
    EACH_NODE (id, &early->dag) {
        const DagNode *node = node_at(&early->dag, id);
        ids[id] = early->kept_in[id] ? stitch_read(code, early->kept_in[id] - 1, node->is_vector)
                                     : stitch_copy(code, node, ids);
    }
    DagId test = stitch_ending(code, &early->dag, ids);
    memory_free(ids);
    return test;
}
