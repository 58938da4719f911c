// The variables of a scalar loop that each lane of a wide one can keep for itself.
#include "codegen/passes/loops/wide_body.h"

static WideReduction *add(Compilation *compilation, const LoopBody *body, WideBody *wide,
                          Reduction kind, DagId input) {
    ARRAY_PUSH(wide->reductions, (WideReduction){.kind = kind,
                                                 .input = input,
                                                 .total = node_at(&body->dag, input)->number,
                                                 .lanes = add_variables(compilation, VLEN),
                                                 .factor = 1});
    return &ARRAY_LAST(wide->reductions);
}

static void add_stamps(Compilation *compilation, WideReduction *reduction, DagId test,
                       unsigned kept_side) {
    reduction->stamps = add_variables(compilation, VLEN);
    reduction->test = test;
    reduction->keeps_last = kept_side == 1;
}

// Without the share pass, several nodes may read one variable.
static bool has_other_reader(const LoopBody *body, DagId input) {
    EACH_NODE (id, &body->dag)
        if (id != input && body->nodes[id].writer == body->nodes[input].writer)
            return true;
    return false;
}

// The input of a variable that only a select changes, and that nothing else needs; or 0. That
// select keeps the old value on that side, and the test may use it `other_uses` times.
static DagId input_kept_by(const LoopBody *body, DagId select, unsigned side, uint32_t other_uses) {
    DagId input = node_at(&body->dag, select)->args[side];
    unsigned lane;
    return node_at(&body->dag, select)->op == OP_SELECT && body->nodes[input].writer &&
                   body_source(body, input, &lane) == select && body->nodes[select].uses == 1 &&
                   body->nodes[input].uses == 1 + other_uses && !has_other_reader(body, input)
               ? input
               : 0;
}

// `if (x > best) { best = x; at = i; }`, if all that use the test are of that form.
static void add_best_with_companions(Compilation *compilation, const LoopBody *body, WideBody *wide,
                                     DagId select) {
    DagId terms[2], test = node_at(&body->dag, select)->args[0];
    Reduction kind = node_reduction(&body->dag, select, terms);
    unsigned side = kind < REDUCE_MIN ? 0 : input_kept_by(body, select, 1, 1) ? 1 : 2;
    DagId best = side ? input_kept_by(body, select, side, 1) : 0;
    uint32_t companions = 0;
    for (DagId id = test; best && id < body->dag.nodes.count; id++)
        companions += node_at(&body->dag, id)->args[0] == test && input_kept_by(body, id, side, 0);
    if (!companions || companions + 1 != body->nodes[test].uses)
        return;
    add_stamps(compilation, add(compilation, body, wide, kind, best), test, side);
    for (DagId id = test; id < body->dag.nodes.count; id++)
        if (node_at(&body->dag, id)->args[0] == test && input_kept_by(body, id, side, 0))
            add(compilation, body, wide, REDUCE_NONE, node_at(&body->dag, id)->args[side]);
}

// `hash = 31 * hash + x`: the multiple of itself that a variable takes, if nothing else needs it or
// anything made from it. Otherwise 0.
static uint32_t own_factor(const LoopBody *body, DagId input) {
    const Dag *dag = &body->dag;
    bool *follows = NEW(bool, dag->nodes.count), is_linear = !has_other_reader(body, input);
    uint32_t *factors = NEW(uint32_t, dag->nodes.count);
    follows[input] = true;
    factors[input] = 1;
    for (DagId id = input + 1; id < dag->nodes.count && is_linear; id++) {
        EACH_ARG (arg, node_at(dag, id))
            follows[id] |= follows[arg];
        AffineSum sum = {0};
        is_linear = !follows[id] || id == body->nodes[input].writer || node_as_sum(dag, id, &sum);
        for (unsigned i = 0; i < sum.term_count; i++)
            factors[id] += sum.terms[i].factor * factors[sum.terms[i].node];
    }
    unsigned lane;
    uint32_t factor = is_linear ? factors[body_source(body, input, &lane)] : 0;
    memory_free(factors);
    memory_free(follows);
    return factor;
}

static bool is_listed(const WideBody *wide, DagId input) {
    ARRAY_EACH (const WideReduction, reduction, wide->reductions)
        if (reduction->input == input)
            return true;
    return false;
}

static void add_other_forms(Compilation *compilation, const LoopBody *body, WideBody *wide,
                            DagId input) {
    unsigned lane;
    DagId source = body_source(body, input, &lane);
    uint32_t factor = own_factor(body, input);
    if (factor)
        add(compilation, body, wide, REDUCE_ADD, input)->factor = factor;
    // `if (x == key) at = i;`
    for (unsigned side = 1; side <= 2; side++)
        if (input_kept_by(body, source, side, 0) == input)
            add_stamps(compilation, add(compilation, body, wide, REDUCE_NONE, input),
                       node_at(&body->dag, source)->args[0], side);
}

void wide_find_reductions(Compilation *compilation, const LoopBody *body, WideBody *wide) {
    EACH_NODE (id, &body->dag) {
        const DagNode *node = node_at(&body->dag, id);
        BodyReduction found =
            node->op == NODE_OUTPUT ? body_reduction(body, id) : (BodyReduction){0};
        if (found.kind)
            add(compilation, body, wide, found.kind, found.total);
        else if (node->op == OP_SELECT)
            add_best_with_companions(compilation, body, wide, id);
    }
    EACH_NODE (id, &body->dag)
        if (body->nodes[id].writer && body->nodes[id].motion == MOTION_VARIES &&
            !is_listed(wide, id))
            add_other_forms(compilation, body, wide, id);
}
