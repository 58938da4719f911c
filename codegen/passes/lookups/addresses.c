// Addresses from addresses. A sum of digits, such as an index into one level of a tree, is made
// from an earlier such sum that has most of them: one multiply-add takes that anchor to the new
// scale, and each newer digit takes one more. So no index is kept beside the addresses.
#include "codegen/passes/list.h"
#include "codegen/passes/lookups/linear.h"

enum {
    MAX_DIGIT_SPAN = VLEN - 1, // a choice among the words of a window
    MAX_ANCHORS_TRIED = 8,     // the latest; an older one would stay in scratch for too long
};

typedef struct {
    DagId node;
    LinearForm form;
    uint32_t earlier; // the last sum before it whose oldest term is the same, from 1
} DigitSum;

typedef struct {
    ARRAY(DigitSum) sums;
    uint32_t *sum_of;    // by old node, from 1
    uint32_t *last_with; // by oldest term, from 1
} DigitSums;

// One term may be anything: the place where the descent began.
static bool is_sum_of_digits(const Dag *dag, const LinearForm *form) {
    unsigned others = 0;
    for (unsigned i = 0; i < form->count; i++)
        others += node_at(dag, form->terms[i].node)->range.span > MAX_DIGIT_SPAN;
    return form->count > 1 && others <= 1;
}

// Those that something other than another such sum needs.
static void find_sums(const Dag *dag, DigitSums *found) {
    bool *is_needed = NEW(bool, dag->nodes.count);
    EACH_NODE_BACKWARD (id, dag) {
        const DagNode *node = node_at(dag, id);
        if (!is_needed[id] && !node_has_effect(node))
            continue;
        DigitSum sum = {.node = id};
        if (node->is_vector && node_is_lanewise(node))
            sum.form = linear_form_of(dag, id);
        if (!is_sum_of_digits(dag, &sum.form)) {
            EACH_ARG (arg, node)
                is_needed[arg] = true;
            continue;
        }
        for (unsigned i = 0; i < sum.form.count; i++)
            is_needed[sum.form.terms[i].node] = true;
        ARRAY_PUSH(found->sums, sum);
        found->sum_of[id] = (uint32_t)found->sums.count;
    }
    memory_free(is_needed);
}

// An odd number has an inverse modulo 2^32. Each of Newton's steps doubles the bits that are right.
static uint32_t inverse_of_odd(uint32_t odd) {
    uint32_t inverse = odd;
    while (inverse * odd != 1)
        inverse *= 2 - inverse * odd;
    return inverse;
}

// The multiple of the anchor whose subtraction takes all its terms out of the form, or 0.
static uint32_t anchor_factor(const LinearForm *anchor, const LinearForm *form) {
    AffineTerm finest = anchor->terms[0];
    for (unsigned i = 0; i < anchor->count; i++)
        if (__builtin_ctz(anchor->terms[i].factor) < __builtin_ctz(finest.factor))
            finest = anchor->terms[i];
    int zeros = __builtin_ctz(finest.factor);
    // Exact division keeps the factor small where it can be, and so the ranges narrow.
    int64_t wanted = (int32_t)linear_factor(form, finest.node), had = (int32_t)finest.factor;
    uint32_t factor = wanted % had
                          ? ((uint32_t)wanted >> zeros) * inverse_of_odd(finest.factor >> zeros)
                          : (uint32_t)(wanted / had);
    for (unsigned i = 0; i < anchor->count; i++)
        if (factor * anchor->terms[i].factor != linear_factor(form, anchor->terms[i].node))
            return 0;
    return factor;
}

static const DigitSum *best_anchor(const DigitSums *found, const DigitSum *sum) {
    const DigitSum *best = NULL, *anchor = sum;
    for (unsigned tried = 0; anchor->earlier && tried < MAX_ANCHORS_TRIED; tried++) {
        anchor = &found->sums.items[anchor->earlier - 1];
        if ((!best || anchor->form.count > best->form.count) &&
            anchor_factor(&anchor->form, &sum->form))
            best = anchor;
    }
    return best;
}

// The newer digits and the constant are added up first, so that selects can take that part over.
static DagId build_sum(Rewrite *rewrite, DagId id, void *context) {
    DigitSums *found = context;
    if (!found->sum_of[id])
        return 0;
    DigitSum *sum = &found->sums.items[found->sum_of[id] - 1];
    sum->earlier = found->last_with[sum->form.terms[0].node];
    found->last_with[sum->form.terms[0].node] = found->sum_of[id];
    const DigitSum *anchor = best_anchor(found, sum);
    LinearForm rest = sum->form;
    if (!anchor)
        return build_linear(rewrite, &rest);
    uint32_t factor = anchor_factor(&anchor->form, &rest);
    linear_add(&rest, &anchor->form, -factor);
    if (!rest.offset && linear_add_term(&rest, anchor->node, factor))
        return build_linear(rewrite, &rest);
    DagId newer = build_linear(rewrite, &rest);
    return build_scaled_sum(&rewrite->builder, rewritten(rewrite, anchor->node), factor, newer);
}

void anchor_addresses(Dag *dag) {
    if (!dag->facts.plan.anchored_addresses)
        return;
    DigitSums found = {.sum_of = NEW(uint32_t, dag->nodes.count),
                       .last_with = NEW(uint32_t, dag->nodes.count)};
    find_sums(dag, &found);
    dag_rewrite(dag, build_sum, &found);
    ARRAY_FREE(found.sums);
    memory_free(found.sum_of);
    memory_free(found.last_with);
}
