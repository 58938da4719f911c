// Affine chains into multiply-adds. A value that only feeds more affine work is never computed: it
// is carried as `factor * base + offset`, and costs one operation where something else needs it.
// So `(a + k) + (a << 12)` is one multiply-add, two affine functions of one value are one each,
// whatever steps they shared, and the constants of an index chain gather in the final address.
#include "codegen/passes/affine.h"

#include "codegen/ir/dag_builder.h"
#include "codegen/passes/list.h"

static bool add_term(const Dag *dag, AffineSum *sum, DagId id, uint32_t factor) {
    uint32_t value;
    if (node_constant(dag, id, &value))
        sum->offset += factor * value;
    else
        sum->terms[sum->term_count++] = (AffineTerm){id, factor};
    return true;
}

// A choice between constants by one bit. A scalar multiplication would only add a step.
static bool select_as_sum(const Dag *dag, const DagNode *node, AffineSum *sum) {
    uint32_t one, zero;
    if (!node_is_boolean(dag, node->args[0]) || !node_constant(dag, node->args[1], &one) ||
        !node_constant(dag, node->args[2], &zero) ||
        !(node->is_vector || one - zero == 1 || zero - one == 1))
        return false;
    sum->offset = zero;
    return add_term(dag, sum, node->args[0], one - zero);
}

bool node_as_sum(const Dag *dag, DagId id, AffineSum *sum) {
    const DagNode *node = node_at(dag, id);
    DagId a = node->args[0], b = node->args[1];
    uint32_t k;
    bool has_constant = node_constant(dag, b, &k);
    *sum = (AffineSum){0};
    switch (node->op) {
    case OP_ADD:
    case OP_SUB:
        return add_term(dag, sum, a, 1) && add_term(dag, sum, b, node->op == OP_ADD ? 1 : -1U);
    case OP_MUL:
    case OP_SHL:
        return has_constant && add_term(dag, sum, a, op_evaluate(node->op, 1, k, 0));
    case OP_MULTIPLY_ADD:
        return has_constant && add_term(dag, sum, a, k) && add_term(dag, sum, node->args[2], 1);
    case OP_XOR:
        sum->offset = 1;
        return has_constant && k == 1 && node_is_boolean(dag, a) && add_term(dag, sum, a, -1U);
    case OP_SELECT:
        return select_as_sum(dag, node, sum);
    default:
        return false;
    }
}

// Of the new graph. With no base it is a constant.
typedef struct {
    DagId base;
    uint32_t factor, offset;
} Carried;

typedef struct {
    Carried *carried; // by old node; only for those that are not computed
    bool *is_computed;
} AffineChains;

// A value is computed if other work needs it, or if several sums would each repeat the effort.
static bool *find_computed(const Dag *dag) {
    bool *is_computed = NEW(bool, dag->nodes.count);
    bool *is_summed = NEW(bool, dag->nodes.count);
    EACH_NODE (id, dag) {
        AffineSum sum;
        if (!node_as_sum(dag, id, &sum)) {
            is_computed[id] = true;
            EACH_ARG (arg, node_at(dag, id))
                is_computed[arg] = true;
        } else if (dag->facts.plan.hash == HASH_MULTIPLY_ADD ||
                   (sum.term_count == 2 && sum.terms[0].node != sum.terms[1].node)) {
            for (unsigned i = 0; i < sum.term_count; i++) {
                is_computed[sum.terms[i].node] |= is_summed[sum.terms[i].node];
                is_summed[sum.terms[i].node] = true;
            }
        }
    }
    memory_free(is_summed);
    return is_computed;
}

static DagId compute(DagBuilder *builder, Carried value, bool is_vector) {
    if (value.factor && !value.offset)
        return value.factor == 1 ? value.base
                                 : build_with_constant(builder, OP_MUL, value.base, value.factor);
    DagId offset = build_constant(builder, value.offset, is_vector);
    return value.factor ? build_scaled_sum(builder, value.base, value.factor, offset) : offset;
}

// Two different bases become one by a single operation wherever one factor divides out.
static Carried add_carried(DagBuilder *builder, Carried a, Carried b) {
    uint32_t offset = a.offset + b.offset;
    if (!a.factor || !b.factor || a.base == b.base)
        return (Carried){a.factor ? a.base : b.base, a.factor + b.factor, offset};
    if (b.factor != 1 && (a.factor == 1 || (a.factor == -1U && b.factor != -1U)))
        return add_carried(builder, b, a);
    if (b.factor == 1 || b.factor == -1U)
        return (Carried){build_scaled_sum(builder, a.base, a.factor * b.factor, b.base), b.factor,
                         offset};
    if (a.factor == b.factor)
        return (Carried){build_binary(builder, OP_ADD, a.base, b.base), a.factor, offset};
    DagId scaled = build_with_constant(builder, OP_MUL, b.base, b.factor);
    return (Carried){build_scaled_sum(builder, a.base, a.factor, scaled), 1, offset};
}

static DagId carry(Rewrite *rewrite, DagId id, void *context) {
    AffineChains *chains = context;
    AffineSum sum;
    if (!node_as_sum(rewrite->old, id, &sum))
        return 0;
    Carried total = {.offset = sum.offset};
    for (unsigned i = 0; i < sum.term_count; i++) {
        AffineTerm term = sum.terms[i];
        Carried part = chains->is_computed[term.node]
                           ? (Carried){rewritten(rewrite, term.node), 1, 0}
                           : chains->carried[term.node];
        part.factor *= term.factor;
        part.offset *= term.factor;
        total = add_carried(&rewrite->builder, total, part);
    }
    chains->carried[id] = total;
    // A shift that nothing has joined keeps its amount, which other work may share.
    if (chains->is_computed[id] && node_at(rewrite->old, id)->op == OP_SHL && sum.term_count &&
        chains->is_computed[sum.terms[0].node] &&
        rewrite->old->facts.plan.hash == HASH_MULTIPLY_ADD)
        return 0;
    if (chains->is_computed[id])
        return compute(&rewrite->builder, total, node_at(rewrite->old, id)->is_vector);
    return build_constant(&rewrite->builder, 0, false); // stands in; nothing reads it
}

// A product of two unknowns joins the one addition that uses it.
static DagId fuse_product(Rewrite *rewrite, DagId id, void *context) {
    const uint32_t *uses = context;
    const DagNode *node = node_at(rewrite->old, id);
    for (unsigned i = 0; i < 2 && node->op == OP_ADD && node->is_vector; i++) {
        const DagNode *product = node_at(rewrite->old, node->args[i]);
        if (product->op != OP_MUL || uses[node->args[i]] != 1)
            continue;
        DagId a = rewritten(rewrite, product->args[0]);
        DagId b = rewritten(rewrite, product->args[1]);
        return build_multiply_add(&rewrite->builder, a, b, rewritten(rewrite, node->args[1 - i]));
    }
    return 0;
}

void combine_affine(Dag *dag) {
    AffineChains chains = {NEW(Carried, dag->nodes.count), find_computed(dag)};
    dag_rewrite(dag, carry, &chains);
    memory_free(chains.carried);
    memory_free(chains.is_computed);

    uint32_t *uses = dag_count_uses(dag);
    dag_rewrite(dag, fuse_product, uses);
    memory_free(uses);
}
