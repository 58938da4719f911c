#include "codegen/ir/dag.h"

#include <string.h>

bool memory_is_discarded(const MemoryFacts *facts, MemoryRange range) {
    // Neighbouring ranges may be listed in any order.
    for (bool has_shrunk = true; has_shrunk && range.start < range.end;) {
        has_shrunk = false;
        ARRAY_EACH (const MemoryRange, discarded, facts->discarded) {
            if (discarded->start <= range.start && range.start < discarded->end) {
                range.start = discarded->end;
                has_shrunk = true;
            }
        }
    }
    return range.start >= range.end;
}

bool node_is_input_window(const Dag *dag, const DagNode *node) {
    if (node->op != NODE_PACK)
        return false;
    for (unsigned lane = 0; lane < VLEN; lane++) {
        const DagNode *word = node_at(dag, node->args[lane]);
        if (word->op != NODE_INPUT || word->number != node_at(dag, node->args[0])->number + lane)
            return false;
    }
    return true;
}

uint32_t *dag_count_uses(const Dag *dag) {
    uint32_t *uses = NEW(uint32_t, dag->nodes.count);
    EACH_NODE (id, dag)
        EACH_ARG (arg, node_at(dag, id))
            uses[arg]++;
    return uses;
}

void dag_keep(Dag *dag, const bool *is_kept) {
    DagId *moved_to = NEW(DagId, dag->nodes.count);
    DagId count = 1;
    EACH_NODE (id, dag) {
        if (!is_kept[id])
            continue;
        moved_to[id] = count++;
        if (moved_to[id] == id)
            continue;
        const DagNode *old = node_at(dag, id);
        DagNode *node = &dag->nodes.items[moved_to[id]];
        *node = *old;
        for (unsigned i = 0; i < old->arg_count; i++)
            node->args[i] = moved_to[old->args[i]];
    }
    dag->nodes.count = count;
    // A program may have very many small regions.
    dag->nodes.capacity = count;
    dag->nodes.items = memory_resize(dag->nodes.items, count, sizeof(DagNode));
    memory_free(moved_to);
}

void dag_sweep(Dag *dag) {
    bool *is_needed = NEW(bool, dag->nodes.count);
    EACH_NODE_BACKWARD (id, dag) {
        const DagNode *node = node_at(dag, id);
        is_needed[id] |= node_has_effect(node);
        if (is_needed[id])
            EACH_ARG (arg, node)
                is_needed[arg] = true;
    }
    dag_keep(dag, is_needed);
    memory_free(is_needed);
}

bool dags_match(const Dag *first, const Dag *second) {
    if (first->nodes.count != second->nodes.count)
        return false;
    EACH_NODE (id, first) {
        const DagNode *a = node_at(first, id), *b = node_at(second, id);
        if (a->op != b->op || a->is_vector != b->is_vector || a->number != b->number ||
            memcmp(a->args, b->args, a->arg_count * sizeof(DagId)) != 0)
            return false;
    }
    return true;
}

Dag dag_copy(const Dag *dag) {
    Dag copy = *dag;
    copy.nodes.items = memory_copy(dag->nodes.items, dag->nodes.count, sizeof(DagNode));
    copy.nodes.capacity = dag->nodes.count;
    return copy;
}

void dag_free(Dag *dag) {
    ARRAY_FREE(dag->nodes);
}

void dag_keep_one(Dag *dag, Dag other, bool wins) {
    dag_free(wins ? dag : &other);
    *dag = wins ? other : *dag;
}
