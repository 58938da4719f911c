// Peeling. A test such as `i > 0` or `i + 1 < n`, at the edges of a stencil, fails only in the
// first or the last few iterations. Those run by themselves, so that the loop between has no such
// test:
//
//     count the iterations; unless each test goes its usual way at both ends of the loop between,
//     go to the loop as it was
//     the first few; the loop between; the last few
//
// Where a test such as `i >= width` guards an access, and only the running program knows when it
// turns, the loop is split there into two.
#include "codegen/passes/loops/loops.h"

enum {
    MAX_PEELED = 64,            // iterations at each end, as for a long filter
    MAX_PEELED_NODES = 1 << 15, // in all of them
    MAX_PEELED_BODY_NODES = 1024,
};

typedef struct {
    const LoopBody *body;
    int8_t *usual;        // by node: 1 or -1 for a test that mostly holds or fails, and otherwise 0
    uint32_t first, last; // how many iterations are peeled
} Peeling;

static bool is_unit(uint32_t stride) {
    return stride == 1 || stride == -1U;
}

// Whether it compares a counter that steps by one with a fixed value. `*side` is the counter's.
static bool is_edge_test(const LoopBody *body, const DagNode *node, unsigned *side) {
    *side = body->nodes[node->args[0]].motion == MOTION_FIXED;
    return (node->op == OP_LT || node->op == OP_EQ) && !node->is_vector &&
           is_unit(body->nodes[node->args[*side]].stride) &&
           body->nodes[node->args[!*side]].motion == MOTION_FIXED;
}

// How far `a - b` is from `c - d`, if that is a constant.
static bool differ_by(const LoopBody *body, const DagId nodes[4], int32_t *distance) {
    const ScalarSum *a = &body->forms[nodes[0]], *b = &body->forms[nodes[1]],
                    *c = &body->forms[nodes[2]], *d = &body->forms[nodes[3]];
    *distance = (int32_t)(a->offset - b->offset - c->offset + d->offset);
    return !sums_compare_terms(a, c) && !sums_compare_terms(b, d);
}

// `steady` has the values of the first iteration.
static void find_edge(Peeling *self, DagId id, const Dag *entry, const DagId *steady) {
    const LoopBody *body = self->body;
    const DagNode *node = node_at(&body->dag, id);
    unsigned side;
    if (!is_edge_test(body, node, &side) ||
        (body->nodes[id].uses == 1 && body->nodes[id].users[0] == dag_jump(&body->dag)))
        return;
    DagId counter = node->args[side], edge = node->args[!side];
    int32_t direction = (int32_t)body->nodes[counter].stride, ahead;
    bool holds_at_last = node->op == OP_LT && (direction > 0) == side; // once it is past the edge
    bool counts_meeting = node->op == OP_EQ || holds_at_last;          // as not yet past
    uint32_t from, to;
    if (node_constant(entry, steady[counter], &from) && node_constant(entry, steady[edge], &to) &&
        (to - from) * (uint32_t)direction + counts_meeting <= MAX_PEELED) {
        self->first = MAX(self->first, (to - from) * (uint32_t)direction + counts_meeting);
        self->usual[id] = holds_at_last ? 1 : -1;
    } else if (differ_by(body, (DagId[]){counter, edge, body->test.counter, body->test.limit},
                         &ahead) &&
               (uint32_t)(ahead * direction + 1 + (body->test.kind == TEST_NOT_PAST) -
                          holds_at_last) <= MAX_PEELED) {
        self->last =
            MAX(self->last, (uint32_t)(ahead * direction + 1 + (body->test.kind == TEST_NOT_PAST) -
                                       holds_at_last));
        self->usual[id] = node->op == OP_LT && !holds_at_last ? 1 : -1;
    }
}

// Not zero unless the test goes its usual way in all of the `count` iterations from the first that
// is not peeled. The counter must stay on one side of the edge, and not wrap.
static DagId build_strays(const Peeling *self, Stitcher *code, DagId id, const DagId *steady,
                          DagId count) {
    DagBuilder *builder = &code->builder;
    const DagNode *node = node_at(&self->body->dag, id);
    unsigned side;
    is_edge_test(self->body, node, &side);
    uint32_t stride = self->body->nodes[node->args[side]].stride;
    DagId edge = steady[node->args[!side]], ends[2];
    ends[0] = stitch_offset(code, steady[node->args[side]], self->first * stride);
    ends[1] = build_scaled_sum(builder, stitch_offset(code, count, -1U), stride, ends[0]);
    DagId low = ends[stride != 1], high = ends[stride == 1];
    DagId below = build_binary(builder, OP_LT, high, edge),
          above = build_binary(builder, OP_LT, edge, low);
    DagId keeps = build_binary(builder, OP_OR, below, above);
    if (node->op == OP_LT && self->usual[id] > 0)
        keeps = side ? above : below;
    else if (node->op == OP_LT)
        keeps = build_is_zero(builder, side ? build_binary(builder, OP_LT, edge, high)
                                            : build_binary(builder, OP_LT, low, edge));
    return build_binary(builder, OP_OR, build_is_zero(builder, keeps),
                        build_binary(builder, OP_LT, high, low));
}

// Writes a loop of as many iterations as the counter says, with each test going its usual way.
static void write_usual_loop(const Peeling *self, LoopWriter *writer, VariableId counter) {
    const Dag *dag = &self->body->dag;
    Stitcher *code = &writer->code;
    writer_end_region(writer, 0);
    DagId *ids = NEW(DagId, dag->nodes.count);
    EACH_NODE (node, dag)
        ids[node] = self->usual[node] ? build_constant(&code->builder, self->usual[node] > 0, false)
                                      : stitch_copy(code, node_at(dag, node), ids);
    stitch_ending(code, dag, ids);
    memory_free(ids);
    writer_end_loop(writer, stitch_count_down(code, counter));
}

static void write_peeled(Compilation *compilation, CfgId id, const Peeling *self) {
    const LoopBody *body = self->body;
    LoopWriter writer = writer_start(compilation, id);
    Stitcher *code = &writer.code;
    DagId *steady = stitch_steady_values(code, body);
    LoopCount all = stitch_count(code, body, steady);
    DagId count = stitch_offset(code, all.iterations, -(self->first + self->last));
    DagId strays = build_binary(
        &code->builder, OP_OR, all.is_wrong,
        build_with_constant(&code->builder, OP_LT, all.iterations, self->first + self->last + 1));
    EACH_NODE (node, &body->dag)
        if (self->usual[node])
            strays = build_binary(&code->builder, OP_OR, strays,
                                  build_strays(self, code, node, steady, count));
    memory_free(steady);
    VariableId counter = add_variables(compilation, 1);
    stitch_write(code, counter, writer_fall_back_if(&writer, strays, count));
    for (uint32_t i = 0; i < self->first; i++)
        stitch_graph(code, &body->dag);
    write_usual_loop(self, &writer, counter);
    for (uint32_t i = 0; i < self->last; i++)
        stitch_graph(code, &body->dag);
    writer_finish(&writer);
}

// The comparison with an edge that guards an access, or 0.
static DagId find_guarding_edge(const LoopBody *body) {
    unsigned side;
    ARRAY_EACH (const DagNode, node, body->dag.nodes) {
        DagId test =
            access_behind_guard(&body->dag, node) ? node_at(&body->dag, node->args[0])->args[0] : 0;
        if (node_at(&body->dag, test)->op == OP_LT &&
            is_edge_test(body, node_at(&body->dag, test), &side))
            return test;
    }
    return 0;
}

static void write_split(Compilation *compilation, CfgId id, Peeling *self, DagId test) {
    const LoopBody *body = self->body;
    const DagNode *less = node_at(&body->dag, test);
    unsigned side;
    is_edge_test(body, less, &side);
    uint32_t stride = body->nodes[less->args[side]].stride;
    bool rises = stride == 1, holds_at_last = rises == side;
    LoopWriter writer = writer_start(compilation, id);
    Stitcher *code = &writer.code;
    DagBuilder *builder = &code->builder;
    DagId *steady = stitch_steady_values(code, body);
    LoopCount all = stitch_count(code, body, steady);
    DagId first = steady[less->args[side]], edge = steady[less->args[!side]];
    memory_free(steady);
    DagId low = rises ? first : edge, high = rises ? edge : first;
    DagId limits[2] = {build_binary(builder, OP_SUB, high, low)};
    limits[1] = stitch_offset(code, all.iterations, -(uint32_t)holds_at_last);
    DagId before =
        stitch_offset(code, build_reduction(builder, REDUCE_MIN, limits, 2), holds_at_last);
    DagId is_past = build_binary(builder, OP_LT, high, low);
    before = build_select(builder, is_past, build_constant(builder, 0, false), before);
    VariableId counters = add_variables(compilation, 2);
    stitch_write(code, counters, before);
    stitch_write(code, counters + 1, build_binary(builder, OP_SUB, all.iterations, before));
    DagId last = build_scaled_sum(builder, stitch_offset(code, all.iterations, -1U), stride, first);
    DagId wraps = build_binary(builder, OP_LT, rises ? last : first, rises ? first : last);
    writer_fall_back_if(&writer, build_binary(builder, OP_OR, wraps, all.is_wrong), before);
    for (unsigned part = 0; part < 2; part++) {
        CfgId skip = writer_end_region(
            &writer, build_is_zero(builder, stitch_read(code, counters + part, false)));
        self->usual[test] = part == holds_at_last ? 1 : -1;
        write_usual_loop(self, &writer, counters + part);
        writer_land(&writer, skip);
    }
    writer_finish(&writer);
}

// A select on `i` or on `i ^ n` gets the comparison that folding has taken from it.
static DagId spell_out_test(Rewrite *rewrite, DagId id, void *context) {
    const LoopBody *body = context;
    const DagNode *select = node_at(rewrite->old, id),
                  *test = node_at(rewrite->old, select->args[0]);
    bool is_xor = test->op == OP_XOR &&
                  (body->nodes[test->args[0]].stride || body->nodes[test->args[1]].stride);
    if (select->op != OP_SELECT || !(is_xor || body->nodes[select->args[0]].stride))
        return 0;
    DagNode node = rewrite_args(rewrite, id);
    DagNode equal = {.op = OP_EQ, .arg_count = 2, .range = {0, 1}, .origin = node.origin};
    equal.args[0] = is_xor ? rewritten(rewrite, test->args[0]) : node.args[0];
    equal.args[1] =
        is_xor ? rewritten(rewrite, test->args[1]) : build_constant(&rewrite->builder, 0, false);
    node.args[0] = build_verbatim(&rewrite->builder, equal);
    node.args[1] = rewritten(rewrite, select->args[2]);
    node.args[2] = rewritten(rewrite, select->args[1]);
    return build_verbatim(&rewrite->builder, node);
}

static LoopBody analyse_with_tests(const Dag *dag) {
    LoopBody body = body_analyse(dag);
    Dag spelt = dag_rewritten(dag, spell_out_test, &body);
    body_free(&body);
    body = body_analyse(&spelt);
    dag_free(&spelt);
    return body;
}

bool peel_edges(Compilation *compilation, CfgId loop) {
    const CodeRegion *region = &compilation->regions.items[loop];
    if (region->dag.nodes.count > MAX_PEELED_BODY_NODES || region->loop.is_fallback)
        return false;
    LoopBody body = analyse_with_tests(&region->dag);
    Peeling self = {.body = &body, .usual = NEW(int8_t, body.dag.nodes.count)};
    DagId turning = 0;
    if (body.test.kind && !body.test.step && !body_has_varying_vectors(&body)) {
        Stitcher entry = stitch_before_loop(compilation, loop);
        DagId *steady = stitch_steady_values(&entry, &body);
        EACH_NODE (id, &body.dag)
            find_edge(&self, id, &entry.builder.dag, steady);
        memory_free(steady);
        stitch_abandon(&entry);
        turning = self.first || self.last ? 0 : find_guarding_edge(&body);
    }
    bool peels = (self.first || self.last) &&
                 (self.first + self.last) * body.dag.nodes.count <= MAX_PEELED_NODES;
    if (peels)
        write_peeled(compilation, loop, &self);
    else if (turning)
        write_split(compilation, loop, &self, turning);
    memory_free(self.usual);
    body_free(&body);
    return peels || turning;
}
