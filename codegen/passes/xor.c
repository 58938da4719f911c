// Xor-constant reassociation. In `(x ^ k) ^ y`, the xor with k is left out if every user of the
// result can take k for nothing: an xor with a choice among broadcasts, which get k once for all
// their users, or a test of the lowest bit, whose own users swap sides or change sign.
#include "codegen/passes/xor.h"

#include "codegen/ir/dag_builder.h"
#include "codegen/passes/list.h"

// What may be left out of a value.
typedef struct {
    DagId inner; // the xor with the constant: the value itself, or an argument; 0 for none
    uint32_t mask;
    DagId without; // the new node that lacks the mask
} DeferredXor;

typedef struct {
    DeferredXor *deferred; // by old node
    bool *absorbs;         // it can be made with any mask at no cost for each use
    const bool *is_free;
} Masks;

static bool is_xor_with_constant(const Dag *dag, DagId id, uint32_t *mask) {
    const DagNode *node = node_at(dag, id);
    return node->op == OP_XOR && node_constant(dag, node->args[1], mask);
}

static DeferredXor find_mask(const Dag *dag, const uint32_t *uses, DagId id) {
    const DagNode *node = node_at(dag, id);
    uint32_t mask;
    if (node->op != OP_XOR || !node->is_vector)
        return (DeferredXor){0};
    if (is_xor_with_constant(dag, id, &mask))
        return (DeferredXor){.inner = id, .mask = mask};
    EACH_ARG (arg, node)
        if (uses[arg] == 1 && is_xor_with_constant(dag, arg, &mask))
            return (DeferredXor){.inner = arg, .mask = mask};
    return (DeferredXor){0};
}

// A choice among broadcasts, xored with a constant that they could take instead.
static bool is_masked_choice(const Dag *dag, const Masks *masks, DagId id, uint32_t *mask) {
    DagId choice = node_at(dag, id)->args[0];
    return is_xor_with_constant(dag, id, mask) && node_at(dag, choice)->op == OP_SELECT &&
           masks->absorbs[choice];
}

static bool takes_mask(const Dag *dag, const Masks *masks, DagId id, unsigned at) {
    const DagNode *user = node_at(dag, id);
    if (user->op == NODE_OUTPUT)
        return masks->is_free && masks->is_free[id];
    if (user->op == OP_AND)
        return at == 0 && node_equals(dag, user->args[1], 1);
    return user->op == OP_XOR && masks->absorbs[user->args[1 - at]];
}

static bool find_deferred(const Dag *dag, Masks *masks) {
    uint32_t *uses = dag_count_uses(dag);
    bool has_any = false;
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        masks->absorbs[id] = node->op == OP_VBROADCAST || node->op == OP_SELECT;
        for (unsigned side = 1; side <= 2 && node->op == OP_SELECT; side++) {
            DagId arg = node->args[side];
            masks->absorbs[id] &= masks->absorbs[arg];
        }
        masks->absorbs[id] &= node->op != OP_SELECT || uses[id] == 1;
        uint32_t mask;
        bool is_masked = is_masked_choice(dag, masks, id, &mask);
        has_any |= is_masked;
        if (is_masked || (masks->is_free && masks->is_free[id]))
            masks->absorbs[id] = uses[id] == 1;
        else
            masks->deferred[id] = find_mask(dag, uses, id);
        for (unsigned i = 0; i < node->arg_count; i++)
            if (!takes_mask(dag, masks, id, i))
                masks->deferred[node->args[i]].inner = 0;
    }
    memory_free(uses);
    EACH_NODE (id, dag)
        has_any |= masks->deferred[id].inner != 0;
    return has_any;
}

// Trees of selects are no deeper than this, which also bounds the recursion.
enum { MAX_ABSORBING_DEPTH = 8 };

static DagId absorb(Rewrite *rewrite, DagId id, uint32_t mask, unsigned depth) {
    const DagNode *node = node_at(rewrite->old, id);
    uint32_t own;
    if (is_xor_with_constant(rewrite->old, id, &own))
        return absorb(rewrite, node->args[0], mask ^ own, depth);
    if (node->op != OP_SELECT || depth == MAX_ABSORBING_DEPTH)
        return build_with_constant(&rewrite->builder, OP_XOR, rewritten(rewrite, id), mask);
    DagId a = absorb(rewrite, node->args[1], mask, depth + 1);
    DagId b = absorb(rewrite, node->args[2], mask, depth + 1);
    rewrite->builder.origin = node->origin;
    return build_select(&rewrite->builder, rewritten(rewrite, node->args[0]), a, b);
}

static DagId build_without_mask(Rewrite *rewrite, DagId id, DagId inner) {
    const DagNode *node = node_at(rewrite->old, id);
    DagId x = rewritten(rewrite, node_at(rewrite->old, inner)->args[0]);
    if (inner == id)
        return x;
    DagId y = rewritten(rewrite, node->args[node->args[0] == inner]);
    return build_binary(&rewrite->builder, OP_XOR, x, y);
}

static DagId take_mask(Rewrite *rewrite, const DagNode *user, unsigned at, DeferredXor deferred) {
    DagBuilder *builder = &rewrite->builder;
    if (user->op == NODE_OUTPUT) {
        DagNode output = *user;
        output.args[0] = build_with_constant(builder, OP_XOR, deferred.without, deferred.mask);
        return build(builder, output);
    }
    if (user->op == OP_AND) {
        DagId bit = build_with_constant(builder, OP_AND, deferred.without, 1);
        return build_with_constant(builder, OP_XOR, bit, deferred.mask & 1);
    }
    DagId other = absorb(rewrite, user->args[1 - at], deferred.mask, 0);
    builder->origin = user->origin;
    return build_binary(builder, OP_XOR, deferred.without, other);
}

static DagId defer(Rewrite *rewrite, DagId id, void *context) {
    DeferredXor *deferred = ((Masks *)context)->deferred;
    const DagNode *node = node_at(rewrite->old, id);
    uint32_t mask;
    if (is_masked_choice(rewrite->old, context, id, &mask))
        return absorb(rewrite, id, 0, 0);
    if (deferred[id].inner)
        deferred[id].without = build_without_mask(rewrite, id, deferred[id].inner);
    for (unsigned i = 0; i < node->arg_count; i++)
        if (deferred[node->args[i]].inner)
            return take_mask(rewrite, node, i, deferred[node->args[i]]);
    return 0;
}

bool defer_xor_constants_to(Dag *dag, const bool *is_free) {
    Masks masks = {NEW(DeferredXor, dag->nodes.count), NEW(bool, dag->nodes.count), is_free};
    bool changes = find_deferred(dag, &masks);
    if (changes) {
        dag_rewrite(dag, defer, &masks);
        // An inverted bit is a sum, which the sums that use it can take in.
        if (dag_has_had(dag, PASS_AFFINE) && !dag->facts.plan.anchored_addresses)
            combine_affine(dag);
    }
    memory_free(masks.deferred);
    memory_free(masks.absorbs);
    return changes;
}

void defer_xor_constants(Dag *dag) {
    defer_xor_constants_to(dag, NULL);
}
