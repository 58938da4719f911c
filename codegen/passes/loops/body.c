#include "codegen/passes/loops/body.h"

#include <math.h>

static void find_users(LoopBody *body) {
    VariableValues writers = {0};
    EACH_NODE (id, &body->dag) {
        const DagNode *node = node_at(&body->dag, id);
        EACH_ARG (arg, node) {
            BodyNode *used = &body->nodes[arg];
            if (used->uses < COUNT_OF(used->users))
                used->users[used->uses] = id;
            used->uses++;
        }
        for (unsigned lane = 0; node->op == NODE_OUTPUT && lane < node_width(node); lane++)
            values_set(&writers, (VariableValue){.variable = node->number + lane, .value = id});
    }
    EACH_NODE (id, &body->dag) {
        const DagNode *node = node_at(&body->dag, id);
        const VariableValue *writer =
            node->op == NODE_INPUT ? values_find(&writers, node->number) : NULL;
        body->nodes[id].writer = writer ? writer->value : 0;
    }
    ARRAY_FREE(writers);
}

DagId body_source(const LoopBody *body, DagId input, unsigned *lane) {
    const DagNode *output = node_at(&body->dag, body->nodes[input].writer);
    *lane = node_at(&body->dag, input)->number - output->number;
    return output->args[0];
}

static void set_stride(BodyNode *node, uint32_t stride) {
    node->stride = stride;
    node->motion = stride ? MOTION_STEPS : MOTION_VARIES;
}

static void find_input_motion(LoopBody *body, DagId id) {
    unsigned lane;
    if (!body->nodes[id].writer) {
        body->nodes[id].motion = MOTION_FIXED;
        return;
    }
    const ScalarSum *left = &body->forms[body_source(body, id, &lane)];
    if (sums_compare_terms(left, &body->forms[id]) == 0)
        set_stride(&body->nodes[id], left->offset - body->forms[id].offset);
}

static void find_stride(LoopBody *body, DagId id) {
    const DagNode *node = node_at(&body->dag, id);
    AffineSum sum = {.terms = {{node->args[0], 1}}, .term_count = 1};
    if (node->op != OP_VBROADCAST && !node_as_sum(&body->dag, id, &sum))
        return;
    uint32_t stride = 0;
    for (const AffineTerm *term = sum.terms; term < sum.terms + sum.term_count; term++) {
        if (body->nodes[term->node].motion == MOTION_VARIES)
            return;
        stride += term->factor * body->nodes[term->node].stride;
    }
    set_stride(&body->nodes[id], stride);
}

static void find_motions(LoopBody *body) {
    const Dag *dag = &body->dag;
    Stamps stored = {0};
    note_stores(dag, &stored);
    EACH_NODE (id, dag) {
        const DagNode *node = node_at(dag, id);
        bool is_fixed = !node_has_effect(node) &&
                        (node->op != OP_LOAD || !stamps_highest(&stored, node->memory));
        EACH_ARG (arg, node)
            is_fixed &= body->nodes[arg].motion == MOTION_FIXED;
        if (node->op == NODE_INPUT)
            find_input_motion(body, id);
        else if (is_fixed)
            body->nodes[id].motion = MOTION_FIXED;
        else
            find_stride(body, id);
    }
    stamps_free(&stored);
}

// The fixed node that a counter rises by, if it is `variable + step` and goes back into that.
static DagId run_time_step(const LoopBody *body, DagId counter) {
    const DagNode *sum = node_at(&body->dag, counter);
    unsigned lane;
    for (unsigned i = 0; i < 2 && sum->op == OP_ADD; i++)
        if (body->nodes[sum->args[i]].writer && body_source(body, sum->args[i], &lane) == counter &&
            body->nodes[sum->args[1 - i]].motion == MOTION_FIXED)
            return sum->args[1 - i];
    return 0;
}

// The loop goes on while `low` is below `high`, or as `kind` has it.
static LoopTest compare_test(const LoopBody *body, TestKind kind, DagId low, DagId high) {
    const BodyNode *a = &body->nodes[low], *b = &body->nodes[high];
    bool any_way = kind == TEST_DIFFERS;
    if (a->motion == MOTION_STEPS && b->motion == MOTION_FIXED &&
        (any_way || (int32_t)a->stride > 0))
        return (LoopTest){.kind = kind, .counter = low, .limit = high};
    if (b->motion == MOTION_STEPS && a->motion == MOTION_FIXED &&
        (any_way || (int32_t)b->stride < 0))
        return (LoopTest){.kind = kind, .counter = high, .limit = low};
    DagId step = run_time_step(body, low);
    return step && !any_way && b->motion == MOTION_FIXED ? (LoopTest){kind, low, high, step, false}
                                                         : (LoopTest){0};
}

LoopTest body_test_of(const LoopBody *body, DagId id, bool holds) {
    const Dag *dag = &body->dag;
    if (!holds)
        return node_at(dag, id)->op == OP_LT
                   ? compare_test(body, TEST_NOT_PAST, node_at(dag, id)->args[1],
                                  node_at(dag, id)->args[0])
                   : (LoopTest){0};
    const DagNode *test = node_at(dag, id), *inner = node_at(dag, test->args[0]);
    if (body->nodes[id].motion == MOTION_STEPS)
        return (LoopTest){.kind = TEST_DIFFERS, .counter = id};
    if (test->op == OP_LT)
        return compare_test(body, TEST_SHORT_OF, test->args[0], test->args[1]);
    bool negates = (test->op == OP_XOR && node_equals(dag, test->args[1], 1)) ||
                   (test->op == OP_EQ && node_equals(dag, test->args[1], 0));
    if (negates && inner->op == OP_LT)
        return body_test_of(body, test->args[0], false);
    if (test->op == OP_XOR)
        return compare_test(body, TEST_DIFFERS, test->args[0], test->args[1]);
    return (LoopTest){0};
}

LoopBody body_analyse(const Dag *dag) {
    LoopBody body = {.dag = dag_copy(dag),
                     .nodes = NEW(BodyNode, dag->nodes.count),
                     .forms = dag_scalar_sums(dag)};
    find_users(&body);
    find_motions(&body);
    body.test = body_test_of(&body, node_at(dag, dag_jump(dag))->args[0], true);
    return body;
}

void body_free(LoopBody *body) {
    dag_free(&body->dag);
    memory_free(body->nodes);
    memory_free(body->forms);
}

DagId body_creeping_input(const LoopBody *body, DagId address, DagId *step) {
    const ScalarSum *form = &body->forms[address];
    DagId input = 0;
    for (const AffineTerm *term = form->terms; term < form->terms + form->term_count; term++) {
        if (body->nodes[term->node].motion == MOTION_FIXED)
            continue;
        if (input || term->factor != 1 || !body->nodes[term->node].writer)
            return 0;
        input = term->node;
    }
    unsigned lane;
    const DagNode *sum = node_at(&body->dag, input ? body_source(body, input, &lane) : 0);
    *step = sum->args[sum->args[0] == input];
    return sum->op == OP_ADD && !sum->is_vector && (sum->args[0] == input || sum->args[1] == input)
               ? input
               : 0;
}

bool *body_mark_fixed(const LoopBody *body) {
    bool *is_fixed = NEW(bool, body->dag.nodes.count);
    EACH_NODE (id, &body->dag)
        is_fixed[id] = body->nodes[id].motion == MOTION_FIXED;
    return is_fixed;
}

bool body_has_varying_vectors(const LoopBody *body) {
    EACH_NODE (id, &body->dag)
        if (node_at(&body->dag, id)->is_vector && body->nodes[id].motion != MOTION_FIXED)
            return true;
    return false;
}

uint32_t access_most_steps(const DagNode *access, uint32_t stride) {
    return 1 + (access->memory.end - 1 - access->memory.start) / MIN(stride, -stride);
}

uint32_t body_most_iterations(const LoopBody *body) {
    uint32_t most = UINT32_MAX;
    EACH_NODE (id, &body->dag) {
        const DagNode *node = node_at(&body->dag, id);
        uint32_t stride = body->nodes[node->args[0]].stride;
        if (node_accesses_memory(node) && stride)
            most = MIN(most, access_most_steps(node, stride));
    }
    return most;
}

uint32_t access_likely_steps(const DagNode *access, const ScalarSum *address, uint32_t stride) {
    uint32_t words = access->memory.end - access->memory.start, step = MIN(stride, -stride);
    for (const AffineTerm *term = address->terms; term < address->terms + address->term_count;
         term++)
        if (MIN(term->factor, -term->factor) / VLEN >= step)
            words = MIN(words, MIN(term->factor, -term->factor));
    return step ? CEIL_DIV(words, step) : UINT32_MAX;
}

// Whether an address has a term such as `row * width`, with a width that is known only at run time.
static bool has_unknown_rows(const LoopBody *body, DagId address) {
    const ScalarSum *form = &body->forms[address];
    for (const AffineTerm *term = form->terms; term < form->terms + form->term_count; term++)
        if (node_at(&body->dag, term->node)->op == OP_MUL &&
            body->nodes[term->node].motion == MOTION_FIXED)
            return body->nodes[address].stride != 0;
    return false;
}

uint32_t body_likely_iterations(const LoopBody *body) {
    uint32_t likely = UINT32_MAX;
    ARRAY_EACH (const DagNode, node, body->dag.nodes) {
        if (!node_accesses_memory(node))
            continue;
        uint32_t steps = access_likely_steps(node, &body->forms[node->args[0]],
                                             body->nodes[node->args[0]].stride);
        // Such a table is taken to be square.
        likely = MIN(likely,
                     has_unknown_rows(body, node->args[0]) ? (uint32_t)ceil(sqrt(steps)) : steps);
    }
    return likely;
}

// The value that the loop finds in an output's variable, if nothing else reads any part of that.
static DagId find_total(const LoopBody *body, DagId output) {
    const Dag *dag = &body->dag;
    DagId total = 0;
    EACH_NODE (id, dag) {
        const BodyNode *input = &body->nodes[id];
        if (input->writer != output)
            continue;
        DagId whole = node_at(dag, output)->is_vector ? input->users[0] : id;
        bool is_window =
            node_is_input_window(dag, node_at(dag, whole)) && input->uses == 1 &&
            node_at(dag, node_at(dag, whole)->args[0])->number == node_at(dag, output)->number;
        if ((total && whole != total) || (whole != id && !is_window))
            return 0;
        total = whole;
    }
    return total;
}

// The one step of a reduction that a value goes into, or 0 if anything else needs the value.
static DagId next_link(const LoopBody *body, DagId id, Reduction *kind) {
    const BodyNode *value = &body->nodes[id];
    if (value->uses != 1 && value->uses != 2)
        return 0;
    DagId link = value->users[value->uses - 1], terms[2];
    const DagNode *node = node_at(&body->dag, link);
    *kind = node_reduction(&body->dag, link, terms);
    if ((node->op == OP_SUB && node->args[0] == id) ||
        (node->op == OP_MULTIPLY_ADD && node->args[2] == id))
        *kind = REDUCE_ADD;
    if (!*kind || reduction_steps(*kind) != value->uses)
        return 0;
    bool has_own_test = value->users[0] == node->args[0] && body->nodes[node->args[0]].uses == 1;
    return value->uses == 1 || has_own_test ? link : 0;
}

BodyReduction body_reduction(const LoopBody *body, DagId output) {
    BodyReduction found = {.total = find_total(body, output)};
    DagId result = node_at(&body->dag, output)->args[0];
    if (!found.total || body->nodes[found.total].motion != MOTION_VARIES ||
        body->nodes[result].uses != 1)
        return (BodyReduction){0};
    for (DagId at = found.total; at != result;) {
        Reduction kind = REDUCE_NONE;
        at = next_link(body, at, &kind);
        if (!at || (found.kind && kind != found.kind))
            return (BodyReduction){0};
        found.kind = kind;
        found.steps += reduction_steps(kind);
    }
    return found;
}
