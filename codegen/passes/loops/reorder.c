// The part of the carry pass that shortens a recurrence by the order of its terms. In
//
//     y = (a * y1 + b * y2 + x[i]) >> 8;
//
// the term with `y1` is the last to be known, so it should be the last to be added.
#include "codegen/passes/loops/dependences.h"
#include "codegen/passes/loops/loops.h"

#include <math.h>

enum {
    MAX_REORDERED_NODES = 256, // each chain costs an analysis of the loop
    MAX_CHAIN_TERMS = 16,
};

typedef struct {
    DagId node;
    bool is_subtracted;
} ChainTerm;

typedef struct {
    DagId root;
    Op op;
    ChainTerm terms[MAX_CHAIN_TERMS];
    unsigned count, links;
} TermChain;

// The operation that a node's terms may be taken in any order by, or OP_COUNT.
static Op chain_op(const DagNode *node) {
    return node->op == OP_SUB ? OP_ADD : op_associates(node->op) ? node->op : OP_COUNT;
}

static void list_terms(const LoopBody *body, TermChain *chain, DagId id, bool is_subtracted) {
    const DagNode *node = node_at(&body->dag, id);
    if (chain_op(node) != chain->op || (id != chain->root && body->nodes[id].uses > 1) ||
        body->nodes[id].motion != MOTION_VARIES || chain->links + 1 == MAX_CHAIN_TERMS) {
        chain->terms[chain->count++] = (ChainTerm){id, is_subtracted};
        return;
    }
    chain->links++;
    list_terms(body, chain, node->args[0], is_subtracted);
    list_terms(body, chain, node->args[1], is_subtracted != (node->op == OP_SUB));
}

// By how long each must wait for the chain's own result in earlier iterations. Returns whether any
// has moved.
static bool sort_terms(const LoopBody *body, const LoopDependences *dependences, double bound,
                       TermChain *chain) {
    const int64_t long_ago = INT32_MIN;
    int64_t *times = NEW(int64_t, body->dag.nodes.count);
    EACH_NODE (id, &body->dag)
        times[id] = id == chain->root ? 0 : 2 * long_ago;
    dependences_settle(dependences, times, 1, (uint32_t)ceil(bound));
    bool has_moved = false;
    for (unsigned i = 1; i < chain->count; i++) {
        ChainTerm term = chain->terms[i], *at = chain->terms + i;
        for (; at > chain->terms && times[at[-1].node] > MAX(times[term.node], long_ago); at--)
            *at = at[-1];
        *at = term;
        has_moved |= at != chain->terms + i;
    }
    memory_free(times);
    return has_moved;
}

// At least one term is not subtracted, so neither is the result.
static DagId build_in_order(Rewrite *rewrite, DagId id, void *context) {
    const TermChain *chain = context;
    if (id != chain->root)
        return 0;
    ChainTerm total = {rewritten(rewrite, chain->terms->node), chain->terms->is_subtracted};
    for (const ChainTerm *term = chain->terms + 1; term < chain->terms + chain->count; term++) {
        DagId node = rewritten(rewrite, term->node);
        bool are_alike = term->is_subtracted == total.is_subtracted;
        total.node = are_alike ? build_binary(&rewrite->builder, chain->op, total.node, node)
                     : total.is_subtracted
                         ? build_binary(&rewrite->builder, OP_SUB, node, total.node)
                         : build_binary(&rewrite->builder, OP_SUB, total.node, node);
        total.is_subtracted &= are_alike;
    }
    return total.node;
}

static bool ends_chain(const LoopBody *body, DagId id) {
    Op op = chain_op(node_at(&body->dag, id));
    return op != OP_COUNT && (body->nodes[id].uses > 1 ||
                              chain_op(node_at(&body->dag, body->nodes[id].users[0])) != op);
}

// Returns whether it has found a chain whose new order lowers the loop's bound.
static bool reorder_a_chain(Dag *dag) {
    LoopBody body = body_analyse(dag);
    LoopDependences dependences;
    double bound = dependences_find(&body, &dependences)
                       ? dependences_bound(&dependences, dag->nodes.count)
                       : 0;
    bool gains = false;
    for (DagId id = 1; id < body.dag.nodes.count && bound > 1 && !gains; id++) {
        TermChain chain = {.root = id, .op = chain_op(node_at(&body.dag, id))};
        if (ends_chain(&body, id))
            list_terms(&body, &chain, id, false);
        if (chain.count < 3 || !sort_terms(&body, &dependences, bound, &chain))
            continue;
        Dag changed = dag_rewritten(dag, build_in_order, &chain);
        gains = graph_loop_bound(&changed) < bound;
        dag_keep_one(dag, changed, gains);
    }
    ARRAY_FREE(dependences);
    body_free(&body);
    return gains;
}

bool reorder_recurrences(Compilation *compilation, CfgId loop) {
    Dag *dag = &compilation->regions.items[loop].dag;
    while (dag->nodes.count <= MAX_REORDERED_NODES && reorder_a_chain(dag))
        continue;
    return false;
}
