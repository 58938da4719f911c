// Dead code. Unused values go whenever a graph is built; this also removes the stores that are
// overwritten or discarded before anything can read them, and all that only they needed.
#include "codegen/ir/stamps.h"
#include "codegen/passes/list.h"

// Walking backward, stamps rise: the highest on a word is what happens to it soonest.
typedef struct {
    Stamps read, overwritten;
} Future;

enum { AT_THE_END = 1 };

static bool store_is_dead(const Dag *dag, const DagNode *store, Future *future, uint32_t now) {
    uint32_t address;
    if (!node_constant(dag, store->args[0], &address) || address >= MAX_MEMORY_WORDS)
        return memory_is_discarded(&dag->facts.memory, store->memory) &&
               !stamps_highest(&future->read, store->memory);
    bool is_dead = true;
    for (unsigned lane = 0; lane < node_width(store); lane++) {
        MemoryRange word = one_word(address + lane);
        is_dead &= stamps_highest(&future->overwritten, word) > stamps_highest(&future->read, word);
    }
    stamps_raise(&future->overwritten, (MemoryRange){address, address + node_width(store)}, now);
    return is_dead;
}

void remove_dead_code(Dag *dag) {
    Future future = {0};
    ARRAY_EACH (const MemoryRange, discarded, dag->facts.memory.discarded)
        stamps_raise(&future.overwritten, *discarded, AT_THE_END);
    bool *is_needed = NEW(bool, dag->nodes.count);
    uint32_t now = AT_THE_END;
    EACH_NODE_BACKWARD (id, dag) {
        const DagNode *node = node_at(dag, id);
        now++;
        if (node_has_effect(node))
            is_needed[id] = node->op != OP_STORE || !store_is_dead(dag, node, &future, now);
        if (!is_needed[id])
            continue;
        if (node->op == OP_LOAD)
            stamps_raise(&future.read, node->memory, now);
        EACH_ARG (arg, node)
            is_needed[arg] = true;
    }
    dag_keep(dag, is_needed);
    memory_free(is_needed);
    stamps_free(&future.read);
    stamps_free(&future.overwritten);
}
