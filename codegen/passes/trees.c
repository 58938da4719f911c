// Long chains of one associative operation become trees, so that a sum of n terms does not take n
// cycles. Terms keep their order, and each waits on a stack only until a partner is about as early,
// so few are live at once and a late term still passes through few operations.
#include "codegen/ir/dag_builder.h"
#include "codegen/passes/estimate.h"
#include "codegen/passes/list.h"

// Shorter chains gain little, and other passes know their shapes.
enum { MIN_LINKS = 6 };

// Part of a chain, already combined. Stacks are linked through `below`; 0 is the empty one.
typedef struct {
    DagId node; // of the new graph
    uint32_t depth, below;
} Partial;

typedef struct {
    uint8_t chained_arg; // that is the link before it
    bool is_continued;   // by the one node that uses it
    uint32_t position;   // from 1, or 0 for a node that is no link
    uint32_t length;     // of its whole chain
    uint32_t stack;      // once it has been visited
} Link;

typedef struct {
    Link *links; // by old node
    Reach *reaches;
    ARRAY(Partial) partials;
} Balancer;

// Returns whether any chain is long enough.
static bool find_links(const Dag *dag, Link *links) {
    uint32_t *uses = dag_count_uses(dag), longest = 0;
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (!op_associates(node->op))
            continue;
        links[id].position = 1;
        for (uint8_t i = 0; i < 2; i++) {
            DagId arg = node->args[i];
            if (node_at(dag, arg)->op == node->op && uses[arg] == 1 &&
                links[arg].position >= links[id].position)
                links[id] = (Link){.chained_arg = i, .position = links[arg].position + 1};
        }
        links[node->args[links[id].chained_arg]].is_continued |= links[id].position > 1;
        longest = MAX(longest, links[id].position);
    }
    EACH_NODE_BACKWARD (id, dag) {
        Link *link = &links[id];
        link->length = MAX(link->length, link->position);
        if (link->position > 1)
            links[node_at(dag, id)->args[link->chained_arg]].length = link->length;
    }
    memory_free(uses);
    return longest >= MIN_LINKS;
}

// Combines all on the stack that could be ready by `depth`, and returns what is left.
static uint32_t collapse(Balancer *balancer, DagBuilder *builder, Op op, uint32_t stack,
                         uint32_t depth) {
    Partial *partials = balancer->partials.items;
    while (partials[stack].below) {
        Partial top = partials[stack], *next = &partials[top.below];
        if (next->depth > MAX(top.depth, depth))
            break;
        next->node = build_binary(builder, op, next->node, top.node);
        next->depth = MAX(next->depth, top.depth) + 1;
        stack = top.below;
    }
    return stack;
}

static uint32_t push_term(Balancer *balancer, Rewrite *rewrite, Op op, uint32_t stack, DagId term) {
    uint32_t depth = balancer->reaches[term].depth;
    stack = collapse(balancer, &rewrite->builder, op, stack, depth);
    ARRAY_PUSH(balancer->partials, (Partial){rewritten(rewrite, term), depth, stack});
    return (uint32_t)balancer->partials.count - 1;
}

// A link that is continued gives a stand-in, which nothing reads.
static DagId visit_link(Rewrite *rewrite, DagId id, void *context) {
    Balancer *balancer = context;
    Link *link = &balancer->links[id];
    if (link->length < MIN_LINKS)
        return 0;
    const DagNode *node = node_at(rewrite->old, id);
    DagId before = node->args[link->chained_arg], term = node->args[1 - link->chained_arg];
    uint32_t stack = link->position > 1 ? balancer->links[before].stack
                                        : push_term(balancer, rewrite, node->op, 0, before);
    link->stack = push_term(balancer, rewrite, node->op, stack, term);
    if (!link->is_continued)
        link->stack = collapse(balancer, &rewrite->builder, node->op, link->stack, UINT32_MAX);
    return balancer->partials.items[link->stack].node;
}

void chains_to_trees(Dag *dag) {
    Balancer balancer = {.links = NEW(Link, dag->nodes.count)};
    if (find_links(dag, balancer.links)) {
        balancer.reaches = dag_reaches(dag);
        ARRAY_PUSH(balancer.partials, (Partial){0});
        dag_rewrite(dag, visit_link, &balancer);
    }
    ARRAY_FREE(balancer.partials);
    memory_free(balancer.reaches);
    memory_free(balancer.links);
}
