// Long reductions, as the starting points for vectors. Terms of one form are taken VLEN at a time
// and gathered lane by lane, and the lanes are gathered at the end.
#include "codegen/passes/reduction.h"
#include "codegen/passes/vectorise/groups.h"
#include "support/platform.h"

enum {
    FOLLOWED_STEPS = 16, // from a term toward the load that it starts from
    // A running total takes a vector a cycle. Each further one costs an operation, and four keep up
    // with the loads even for a maximum.
    VECTORS_PER_TOTAL = 8,
    MAX_TOTALS = 4,
};

typedef struct {
    DagId id;
    uint32_t shape; // a hash of the operations on the way to its load
    DagId address;  // of that load, or 0
} ReductionTerm;
typedef ARRAY(ReductionTerm) ReductionTerms;

// By node: how many terms it gathers, or 0 if it is no scalar reduction. `is_inner` marks those
// that only a reduction of the same kind uses.
static uint32_t *count_terms(const Dag *dag, bool *is_inner) {
    uint32_t *counts = NEW(uint32_t, dag->nodes.count), *uses = dag_count_uses(dag);
    EACH_NODE (id, dag) {
        DagId terms[2], unused[2];
        Reduction kind = node_at(dag, id)->is_vector ? REDUCE_NONE : node_reduction(dag, id, terms);
        for (unsigned i = 0; kind && i < 2; i++) {
            is_inner[terms[i]] =
                terms[0] != terms[1] && uses[terms[i]] == reduction_steps(kind) &&
                node_reduction(dag, terms[i], unused) == kind &&
                (reduction_steps(kind) == 1 || uses[node_at(dag, id)->args[0]] == 1);
            counts[id] += is_inner[terms[i]] ? counts[terms[i]] : 1;
        }
    }
    memory_free(uses);
    return counts;
}

static ReductionTerm describe(const Dag *dag, DagId id) {
    ReductionTerm term = {.id = id};
    const DagNode *node = node_at(dag, id);
    for (unsigned step = 0; step < FOLLOWED_STEPS && node_is_lanewise(node); step++) {
        term.shape = term.shape * OP_COUNT + node->op;
        node = node_at(dag, node->args[!node_at(dag, node->args[0])->range.span]);
    }
    term.shape = term.shape * OP_COUNT + node->op;
    term.address = node->op == OP_LOAD ? node->args[0] : 0;
    return term;
}

static ReductionTerms list_terms(const Dag *dag, const bool *is_inner, DagId root) {
    ReductionTerms terms = {0};
    ARRAY(DagId) links = {0};
    ARRAY_PUSH(links, root);
    while (links.count) {
        DagId args[2];
        node_reduction(dag, links.items[--links.count], args);
        for (unsigned i = 0; i < 2; i++) {
            if (is_inner[args[i]])
                ARRAY_PUSH(links, args[i]);
            else
                ARRAY_PUSH(terms, describe(dag, args[i]));
        }
    }
    ARRAY_FREE(links);
    return terms;
}

// By shape, and then by address where addresses can be compared.
static int compare_terms(const void *first, const void *second, void *forms) {
    const ReductionTerm *a = first, *b = second;
    const ScalarSum *x = (const ScalarSum *)forms + a->address,
                    *y = (const ScalarSum *)forms + b->address;
    if (a->shape != b->shape)
        return a->shape < b->shape ? -1 : 1;
    int order = sums_compare(x, y);
    return order ? order : (a->id > b->id) - (a->id < b->id);
}

static DagId gather(DagBuilder *builder, Reduction kind, DagId total, DagId term) {
    return total ? build_reduction(builder, kind, (DagId[]){total, term}, 2) : term;
}

static void visit_reduction(Vectoriser *self, const bool *is_inner, DagId root) {
    const Dag *dag = self->rewrite.old;
    DagBuilder *builder = &self->rewrite.builder;
    DagId totals[MAX_TOTALS] = {0}, unused[2];
    Reduction kind = node_reduction(dag, root, unused);
    ReductionTerms terms = list_terms(dag, is_inner, root);
    platform_sort(terms.items, terms.count, sizeof(ReductionTerm), compare_terms, self->forms);
    size_t turns = MIN(MAX_TOTALS, 1 + terms.count / VLEN / VECTORS_PER_TOTAL), vectors = 0;
    ARRAY(DagId) scalars = {0};
    for (size_t at = 0; at < terms.count;) {
        if (at + VLEN > terms.count || terms.items[at].shape != terms.items[at + VLEN - 1].shape) {
            ARRAY_PUSH(scalars, self->rewrite.new_ids[terms.items[at++].id]);
            continue;
        }
        ScalarGroup group;
        for (unsigned lane = 0; lane < VLEN; lane++)
            group.lanes[lane] = terms.items[at++].id;
        DagId vector = vectoriser_build(self, group), *total = &totals[vectors++ % turns];
        builder->origin = node_at(dag, root)->origin;
        *total = gather(builder, kind, *total, vector);
    }
    if (vectors) {
        DagId all = build_lane_reduction(
            builder, kind, build_reduction(builder, kind, totals, MIN(turns, vectors)));
        self->rewrite.new_ids[root] = gather(
            builder, kind,
            scalars.count ? build_reduction(builder, kind, scalars.items, scalars.count) : 0, all);
    }
    ARRAY_FREE(scalars);
    ARRAY_FREE(terms);
}

Dag vectorise_from_reductions(const Dag *dag) {
    bool *is_inner = NEW(bool, dag->nodes.count), has_any = false;
    uint32_t *counts = count_terms(dag, is_inner);
    EACH_NODE (id, dag)
        has_any |= counts[id] >= VLEN;
    Dag result = {0};
    if (has_any) {
        Vectoriser self = vectoriser_start(dag);
        EACH_NODE (id, dag) {
            vectoriser_copy(&self, id);
            if (counts[id] >= VLEN && !is_inner[id])
                visit_reduction(&self, is_inner, id);
        }
        result = vectoriser_finish(&self);
    }
    memory_free(counts);
    memory_free(is_inner);
    return result;
}
