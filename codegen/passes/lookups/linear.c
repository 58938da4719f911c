#include "codegen/passes/lookups/linear.h"

// Enough for several operations at each step of the longest descent. A value may be reached by many
// ways, so without a limit the time could be exponential.
enum { MAX_VISITS = 8 * MAX_TERMS };

bool linear_add_term(LinearForm *form, DagId node, uint32_t factor) {
    unsigned at = 0;
    while (at < form->count && form->terms[at].node < node)
        at++;
    AffineTerm *term = &form->terms[at];
    if (at == form->count || term->node != node) {
        if (form->count == MAX_TERMS)
            return false;
        memmove(term + 1, term, (form->count++ - at) * sizeof *term);
        *term = (AffineTerm){node, 0};
    }
    term->factor += factor;
    if (!term->factor)
        memmove(term, term + 1, (--form->count - at) * sizeof *term);
    return true;
}

bool linear_add(LinearForm *form, const LinearForm *other, uint32_t factor) {
    form->offset += factor * other->offset;
    for (unsigned i = 0; i < other->count; i++)
        if (!linear_add_term(form, other->terms[i].node, factor * other->terms[i].factor))
            return false;
    return true;
}

uint32_t linear_factor(const LinearForm *form, DagId node) {
    for (unsigned i = 0; i < form->count; i++)
        if (form->terms[i].node == node)
            return form->terms[i].factor;
    return 0;
}

typedef struct {
    const Dag *dag;
    unsigned visits;
} Expansion;

static LinearForm expand(Expansion *expansion, DagId id);

static bool expand_sum(Expansion *expansion, const AffineSum *sum, LinearForm *form) {
    form->offset = sum->offset;
    for (unsigned i = 0; i < sum->term_count; i++) {
        LinearForm part = expand(expansion, sum->terms[i].node);
        if (!linear_add(form, &part, sum->terms[i].factor))
            return false;
    }
    return true;
}

// `2 * i | bit` is a sum, since the two have no bit in common.
static bool expand_disjoint(Expansion *expansion, const DagNode *node, LinearForm *form) {
    uint32_t first_max = range_max(node_at(expansion->dag, node->args[0])->range);
    uint32_t second_max = range_max(node_at(expansion->dag, node->args[1])->range);
    if (MAX(first_max, second_max) >= MAX_MEMORY_WORDS) // it is no index
        return false;
    unsigned low = second_max < first_max;
    *form = expand(expansion, node->args[!low]);
    uint32_t bits = form->offset;
    for (unsigned i = 0; i < form->count; i++)
        bits |= form->terms[i].factor;
    if (MIN(first_max, second_max) >= (bits & -bits))
        return false;
    LinearForm rest = expand(expansion, node->args[low]);
    return linear_add(form, &rest, 1);
}

// So is a choice by one bit between two sums that differ by a constant. The sides mostly share
// their work, and are not counted twice.
static bool expand_choice(Expansion *expansion, const DagNode *node, LinearForm *form) {
    const Dag *dag = expansion->dag;
    if (!node_is_boolean(dag, node->args[0]))
        return false;
    LinearForm difference = {.terms = {{node->args[1], 1}}, .count = 1};
    linear_add_term(&difference, node->args[2], -1U);
    AffineSum sum;
    for (unsigned step = 0; difference.count && step < MAX_TERMS / 4; step++) {
        AffineTerm newest = difference.terms[--difference.count];
        if (!node_as_sum(dag, newest.node, &sum))
            return false;
        difference.offset += newest.factor * sum.offset;
        for (unsigned i = 0; i < sum.term_count; i++)
            linear_add_term(&difference, sum.terms[i].node, newest.factor * sum.terms[i].factor);
    }
    sum = (AffineSum){{{node->args[2], 1}, {node->args[0], difference.offset}}, 2, 0};
    return !difference.count && expand_sum(expansion, &sum, form);
}

static bool try_expand(Expansion *expansion, DagId id, LinearForm *form) {
    const DagNode *node = node_at(expansion->dag, id);
    AffineSum sum;
    if (node_constant(expansion->dag, id, &form->offset))
        return true;
    if (++expansion->visits > MAX_VISITS)
        return false;
    if (node_as_sum(expansion->dag, id, &sum))
        return expand_sum(expansion, &sum, form);
    if (node->op == OP_OR || node->op == OP_XOR)
        return expand_disjoint(expansion, node, form);
    return node->op == OP_SELECT && expand_choice(expansion, node, form);
}

static LinearForm expand(Expansion *expansion, DagId id) {
    LinearForm form = {0};
    return try_expand(expansion, id, &form) ? form : (LinearForm){.terms = {{id, 1}}, .count = 1};
}

LinearForm linear_form_of(const Dag *dag, DagId id) {
    return expand(&(Expansion){.dag = dag}, id);
}

DagId build_linear(Rewrite *rewrite, const LinearForm *form) {
    DagBuilder *builder = &rewrite->builder;
    // With no offset, a term that needs no multiplying can start the sum for nothing.
    unsigned start = form->offset ? form->count : 0;
    while (start < form->count && form->terms[start].factor != 1)
        start++;
    DagId total = start < form->count ? rewritten(rewrite, form->terms[start].node)
                                      : build_constant(builder, form->offset, true);
    for (unsigned i = 0; i < form->count; i++)
        if (i != start)
            total = build_scaled_sum(builder, rewritten(rewrite, form->terms[i].node),
                                     form->terms[i].factor, total);
    return total;
}
