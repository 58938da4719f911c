#include "codegen/ir/stamps.h"
#include "codegen/passes/fit/fit.h"
#include "codegen/passes/fit/values.h"

// By node: whether it can always be made again. `last_use` gets the last node that reads each.
static bool *find_remakable(const Dag *dag, DagId *last_use) {
    bool *can_remake = NEW(bool, dag->nodes.count);
    uint8_t *steps = NEW(uint8_t, dag->nodes.count);
    Stamps stored = {0};
    ARRAY_EACH (const DagNode, node, dag->nodes)
        if (node->op == OP_STORE)
            stamps_raise(&stored, node->memory, 1);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        uint32_t all = 1;
        can_remake[id] = node->op != OP_LOAD || !stamps_highest(&stored, node->memory);
        EACH_ARG (arg, node) {
            can_remake[id] &= can_remake[arg];
            all += steps[arg];
            last_use[arg] = id;
        }
        if (node->op == NODE_OUTPUT)
            can_remake[node->args[0]] = false;
        can_remake[id] &= all <= MAX_REMAKING_STEPS;
        steps[id] = (uint8_t)(node->op == NODE_INPUT ? 0 : MIN(all, MAX_REMAKING_STEPS));
    }
    stamps_free(&stored);
    memory_free(steps);
    return can_remake;
}

uint32_t words_that_must_stay(const Dag *dag) {
    DagId *last_use = NEW(DagId, dag->nodes.count);
    bool *can_remake = find_remakable(dag, last_use);
    uint32_t *freed = NEW(uint32_t, dag->nodes.count), words = 0, most = 0;
    // A lane keeps its whole vector.
    EACH_NODE_BACKWARD (id, dag)
        if (node_at(dag, id)->op == NODE_LANE)
            last_use[node_at(dag, id)->args[0]] =
                MAX(last_use[node_at(dag, id)->args[0]], last_use[id]);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        uint32_t width =
            can_remake[id] || node->op == NODE_LANE || !last_use[id] ? 0 : node_width(node);
        freed[last_use[id]] += width;
        words += width;
        most = MAX(most, words);
        words -= freed[id];
    }
    memory_free(freed);
    memory_free(can_remake);
    memory_free(last_use);
    return most;
}
